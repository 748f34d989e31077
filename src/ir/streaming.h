#pragma once

#include <absl/status/status.h>

#include "graphmatch/base/output.h"
#include "graphmatch/ir/tensor.h"

// Writing tensors that are too large to hold.
namespace graphmatch {

/// A storage whose bytes are computed, and which can hand them on a part at a time.
class StreamedStorage : public Storage {
 public:
  virtual absl::Status writeTo(Output& out) const = 0;
};

/// The streamed storage whose bytes are exactly the packed elements of `tensor`; or null.
inline const StreamedStorage* streamedStorageOf(const Tensor& tensor) {
  const bool isWhole = tensor.storage && tensor.strides.empty() && tensor.byteSize() == tensor.storage->size();
  return isWhole ? dynamic_cast<const StreamedStorage*>(tensor.storage.get()) : nullptr;
}

/// Appends all of `storage`, without holding more of it than it must.
inline absl::Status writeStorage(const Storage& storage, Output& out) {
  if (const auto* computed = dynamic_cast<const StreamedStorage*>(&storage)) return computed->writeTo(out);
  const absl::StatusOr<Bytes> bytes = storage.read(storage.size());
  if (bytes.ok()) out.stream(bytes->slice(0, storage.size()));
  return bytes.status();
}

}  // namespace graphmatch
