#include <cstdint>

#include "base/status.h"
#include "frameworks/onnx/onnx.h"
#include "graphmatch/base/logger.h"

namespace graphmatch {
namespace {

// No model finds external data here.
constexpr const char* kNoFolder = "/nonexistent";

/// Whatever is written must read back as a sound model.
void checkWriting(const Model& model, bool forceReencode) {
  StringOutput out;
  if (!onnx::write(model, out, {.forceReencode = forceReencode}).ok()) return;
  const auto again = onnx::read(Bytes(out.take()), kNoFolder);
  GM_CHECK(again.ok() && (*again)->verify().ok() && (*again)->nodeCount() >= model.nodeCount());
}

void checkModel(std::string content) {
  if (!onnx::recognises(content)) return;
  const auto loaded = onnx::read(Bytes(std::move(content)), kNoFolder);
  if (!loaded.ok()) return;
  const Model& model = **loaded;
  GM_CHECK(model.verify().ok());
  checkWriting(model, true);
  for (Graph* graph : model.graphs()) {
    for (const Value* input : graph->inputs()) {
      if (const Tensor* tensor = input->stored().tensor) tensor->toDoubles(16).IgnoreError();
    }
    if (const Node* node = graph->firstNode(); node && !node->results().empty()) graph->setName(node->result(), "x");
  }
  checkWriting(model, false);
}

}  // namespace
}  // namespace graphmatch

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphmatch::Logger::instance().setLevel(graphmatch::LogLevel::Off);
  graphmatch::checkModel({reinterpret_cast<const char*>(data), size});
  return 0;
}
