#include "views/explorer/explorer.h"

#include "base/log.h"
#include "views/explorer/document.h"

namespace graphmatch::explorer {
namespace {

bool lacksExampleInputs(const Model& model) {
  bool takesTensors = false;
  for (const Value* input : model.graph().inputs()) {
    if (input->role() != Role::Input || !input->type().isTensor()) continue;
    if (input->stored().tensor) return false;
    takesTensors = true;
  }
  return takesTensors;
}

}  // namespace

absl::Status write(const Model& model, const ViewOptions& options, Output& out) {
  if (model.info().format == Format::Pt2 && lacksExampleInputs(model)) {
    warn("No example inputs available for constant embedding");
  }
  return DocumentWriter(model, options, out).write();
}

}  // namespace graphmatch::explorer
