#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/tensor.h"
#include "graphmatch/ir/term.h"

// How an expression looks into its operands, and what it says where it cannot.
namespace graphmatch {

/// The most elements that a constant may have to be compared or used as a list.
inline constexpr int64_t kLongestListTensor = 4096;

/// The elements of `tensor` in row-major order, as numbers.
absl::StatusOr<std::vector<Term>> elementsOf(const Tensor& tensor);

/// For a size that is symbolic or unknown.
absl::Status notStatic(const Term& size);

/// For a value whose content is not known. It is the only error of an expression with the code FailedPrecondition.
absl::Status notConstant(const Term& value);

}  // namespace graphmatch
