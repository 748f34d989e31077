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

/// Whether the call is one that raises unless its operand's strides allow the view, and they are not certain to.
bool mayNotBeViewable(Call& call);

}  // namespace graphmatch::aten
