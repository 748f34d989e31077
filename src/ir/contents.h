#pragma once

#include <algorithm>
#include <string>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

/// Changes what is stored for `value` in nothing but the tensor.
inline void setStoredTensor(Value& value, const Tensor& tensor) {
  Stored stored = value.stored();
  stored.tensor = &tensor;
  value.producer()->graph().setStored(&value, stored);
}

/// A tensor like `other`, whose elements are all the one zero that it stores.
inline Tensor repeatedZeroLike(const Tensor& other) {
  const std::string zero((bitsOf(other.dtype) + 7) / 8, '\0');
  return {other.dtype, other.dims, std::vector<int64_t>(other.dims.size()), 0, Storage::of(Bytes(zero))};
}

/// Whether all elements of `tensor` are one and the same of its storage.
inline bool repeatsOneElement(const Tensor& tensor) {
  return !tensor.strides.empty() && std::ranges::count(tensor.strides, 0) == std::ssize(tensor.strides);
}

}  // namespace graphmatch
