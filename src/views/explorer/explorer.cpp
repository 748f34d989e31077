#include "views/explorer/explorer.h"

#include "views/explorer/document.h"
#include "views/explorer/drawing.h"

namespace graphmatch::explorer {

absl::Status write(const Model& model, const ViewOptions& options, Output& out) {
  drawingOf(model.info().format).warnOfGaps(model);
  return DocumentWriter(model, options, out).write();
}

}  // namespace graphmatch::explorer
