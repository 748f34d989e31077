#include "base/status.h"
#include "frameworks/onnx/onnx.h"
#include "fuzz/entry.h"

namespace graphmatch {
namespace {

/// Whatever is written must read back as a sound model.
void checkWriting(const Model& model, bool forceReencode) {
  StringOutput out;
  if (!onnx::write(model, out, {.forceReencode = forceReencode}).ok()) return;
  const auto again = onnx::read(Bytes(out.take()), kNowhere);
  GM_CHECK(again.ok() && (*again)->verify().ok() && (*again)->nodeCount() >= model.nodeCount());
}

void checkModel(std::string content) {
  if (!onnx::recognises(content)) return;
  const auto loaded = onnx::read(Bytes(std::move(content)), kNowhere);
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

void checkInput(std::string_view input) { checkModel(std::string(input)); }

}  // namespace graphmatch
