#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/tensor.h"

// Arithmetic on weights. Each result is a recipe: nothing is read until its numbers are wanted, and a chain of steps
// runs in double precision and rounds once, at `castTensor` or when its bytes are read.
namespace graphmatch {

/// The elements of a real tensor in row-major order, unrounded if it is a recipe.
absl::StatusOr<std::vector<double>> numbersOf(const Tensor& tensor);

/// A tensor of rank 0 that holds `number` exactly, whatever `dtype` says.
Tensor scalarTensor(DType dtype, double number);

absl::StatusOr<Tensor> mapTensor(const Tensor& tensor, DType dtype, double (*apply)(double));

/// Combines the elements of two tensors, broadcast as in NumPy.
absl::StatusOr<Tensor> zipTensors(const Tensor& a, const Tensor& b, DType dtype, double (*apply)(double, double));

/// One of `dims` may be -1.
absl::StatusOr<Tensor> reshapeTensor(const Tensor& tensor, std::vector<int64_t> dims);

/// Axis i of the result is axis `order[i]` of `tensor`.
absl::StatusOr<Tensor> permuteTensor(const Tensor& tensor, std::span<const int64_t> order);

absl::StatusOr<Tensor> concatTensors(const std::vector<Tensor>& parts, int64_t axis);
absl::StatusOr<Tensor> castTensor(const Tensor& tensor, DType dtype);

/// `tensor` as a weight. It is computed now if it is small or could overflow its dtype, so that a failure stops one
/// rewrite instead of the whole write; otherwise when the model is written.
absl::StatusOr<Tensor> settleTensor(const Tensor& tensor);

}  // namespace graphmatch
