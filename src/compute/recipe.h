#pragma once

#include <functional>
#include <vector>

#include "compute/reduction.h"
#include "graphmatch/ir/tensor.h"

// Arithmetic on weights of any size. A result is a recipe, which holds its numbers as f64 or i64 whatever its dtype
// says, so that a chain of steps rounds once: at `castTensor`, or when its bytes are read. A small result is computed
// at once. A large one is computed in slices, each time that it is read, and so takes no memory to speak of.
namespace graphmatch::compute {

/// A tensor of `dtype` that holds the numbers of `array` exactly.
Tensor exactTensor(const Array& array, DType dtype);

/// All numbers of `tensor` as f64 or i64, and unrounded if it is a recipe.
Array exactArray(const Tensor& tensor);

/// `function` of `operands`, broadcast together. It gets equally long vectors of f64 or i64, and gives another.
Tensor mapTensors(const std::vector<Tensor>& operands, DType dtype, std::function<Array(const Arrays&)> function);

/// `tensor` as `view` sees it, which is a view of `Array::layout(tensor.dims)`.
Tensor viewTensor(const Tensor& tensor, const Array& view);

/// The positions `indices` of one axis.
Tensor takeFromTensor(const Tensor& tensor, size_t axis, const Dims& indices);

Tensor concatTensors(const std::vector<Tensor>& parts, int64_t axis);

/// `axes` stay, with size 1. `combine` takes the place of the reduction's own function.
Tensor reduceTensor(const Tensor& tensor, const Axes& axes, Reduction reduction, const Binary& combine);

/// Rounds to `dtype`. Reading it fails for a number that does not fit.
Tensor castTensor(const Tensor& tensor, DType dtype);

/// `tensor` as a weight. If a number could overflow its dtype, all are checked now, so that a failure stops one rewrite
/// instead of the whole write.
Tensor settleTensor(const Tensor& tensor);

}  // namespace graphmatch::compute
