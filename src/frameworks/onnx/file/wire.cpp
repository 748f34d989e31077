#include "frameworks/onnx/file/wire.h"

#include <utility>

#include "base/status.h"
#include "ir/streaming.h"

namespace graphmatch::onnx {

absl::Status corruptModel(std::string_view fault) {
  if (fault == protowire::kSplitMessage) {
    return invalid("the ONNX model holds a graph or a tensor in several pieces; load and save it with onnx");
  }
  return invalid("the ONNX model is truncated or corrupt; export or download it again");
}

Rope::Deferred deferredBytes(std::shared_ptr<const Storage> storage) {
  const uint64_t size = storage->size();
  const auto write = [storage = std::move(storage), size](Output& out) {
    if (const auto* computed = dynamic_cast<const StreamedStorage*>(storage.get())) return computed->writeTo(out);
    const absl::StatusOr<Bytes> bytes = storage->read(size);
    if (bytes.ok()) out.stream(bytes->slice(0, size));
    return bytes.status();
  };
  return {size, write};
}

}  // namespace graphmatch::onnx
