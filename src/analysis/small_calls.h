#pragma once

#include <optional>

#include <absl/functional/function_ref.h>

#include "analysis/operators.h"

namespace graphmatch {

/// The content of a value, or null.
using ConstantOf = absl::FunctionRef<const Tensor*(const Value*)>;

/// The content of the one result of `node`, if the operands that it reads are constant and all are small. That keeps a
/// question about a value O(1).
std::optional<Tensor> evaluateSmallCall(const Node& node, ConstantOf constantOf, Operators& operators);

}  // namespace graphmatch
