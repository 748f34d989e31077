#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

/// What a user calls a weight: its key in the model's table of weights, or else its name.
inline std::string_view keyOrNameOf(const Value& value) {
  return value.stored().key.empty() ? value.name() : value.stored().key;
}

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

/// Whether `tensor` has more elements than it stores, since it repeats some.
inline bool isExpanded(const Tensor& tensor) {
  return tensor.storage && !tensor.strides.empty() && tensor.storage->size() < tensor.byteSize();
}

/// Whether all elements of `tensor` are one and the same of its storage.
inline bool repeatsOneElement(const Tensor& tensor) {
  return !tensor.strides.empty() && std::ranges::count(tensor.strides, 0) == std::ssize(tensor.strides);
}

}  // namespace graphmatch
