#pragma once

#include <string_view>

#include "dialect/operator_names.h"

namespace graphmatch::aten {

/// An operator is `namespace.name.overload`, as in `aten.add.Tensor`. A Python callable, such as `_operator.add` or
/// `higher_order.cond`, has no overload. A rule may leave out the overload, and the namespace `aten`.
const OperatorNames& operatorNames();

/// `add_` for `aten.add_.Tensor`; empty for an operator outside the `aten` namespace.
std::string_view atenName(std::string_view op);

/// Whether `op` is a Python function rather than an operator of the dispatcher.
bool isPythonCallable(std::string_view op);

}  // namespace graphmatch::aten
