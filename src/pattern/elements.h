#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "compute/array.h"
#include "graphmatch/ir/tensor.h"
#include "graphmatch/ir/term.h"

// How an expression looks into its operands, and what it says where it cannot.
namespace graphmatch {

/// The most elements that a constant may have to be compared or used as a list.
inline constexpr int64_t kLongestListTensor = 4096;

/// The elements of `tensor` in row-major order, as numbers.
absl::StatusOr<std::vector<Term>> elementsOf(const Tensor& tensor);

/// A tensor of rank 0 that holds the Bool, Int or Float `number` exactly, although a float counts as f32.
Tensor tensorOfNumber(const Term& number);

/// `numbers`, which are f64 or i64, as f64. Throws Failure for an integer that this would round.
compute::Array asReals(const compute::Array& numbers);

/// For a size that is symbolic or unknown.
absl::Status notStatic(const Term& size);

/// For a value whose content is not known. It is the only error of an expression with the code FailedPrecondition.
absl::Status notConstant(const Term& value);

}  // namespace graphmatch
