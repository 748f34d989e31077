#pragma once

#include <optional>

#include "graphmatch/ir/tensor.h"
#include "graphmatch/ir/term.h"

// The little arithmetic with which exporters disguise a constant. Each gives nothing unless its result has only a few
// elements, which keeps a question about a value O(1).
namespace graphmatch {

/// A tensor of `type` that holds the number `fill` throughout.
std::optional<Tensor> smallFill(const Type& type, const Term& fill);

/// `source`, which may be null, and its square root, in the floating `dtype`.
std::optional<Tensor> smallCast(const Tensor* source, DType dtype);
std::optional<Tensor> smallSquareRoot(const Tensor* source, DType dtype);

}  // namespace graphmatch
