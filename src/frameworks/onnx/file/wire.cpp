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
  return {size, [storage = std::move(storage)](Output& out) { return writeStorage(*storage, out); }};
}

}  // namespace graphmatch::onnx
