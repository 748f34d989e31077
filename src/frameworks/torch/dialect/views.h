#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "frameworks/torch/dialect/call.h"

namespace graphmatch::aten {

/// The geometry of each result of a view; absent if not even their ranks can be told.
using Views = std::optional<std::vector<Geometry>>;
using ViewRule = Views (*)(Call& call);

/// The rule for the view operator called `name`, or null. It needs a call with typed operands.
ViewRule viewRuleFor(std::string_view name);

/// The dtype of the results of such a call.
DType dtypeOfView(const Call& call);

/// Whether the operator raises where the strides of its operand do not allow the view, rather than copy.
bool needsFittingStrides(std::string_view name);

/// Whether the call is of such an operator, and the strides are not certain to allow the view.
bool mayNotBeViewable(Call& call);

}  // namespace graphmatch::aten
