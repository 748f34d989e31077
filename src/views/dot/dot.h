#pragma once

#include <absl/status/status.h>

#include "formats/codec.h"
#include "graphmatch/base/output.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"
#include "views/dot/selection.h"

namespace graphmatch::dot {

/// The rows of DOT and of SVG in the table of formats.
const Codec& codec();
const Codec& svgCodec();

/// Writes `model` as one Graphviz digraph. It fails, before it writes anything, if `options.around` names no call.
absl::Status write(const Model& model, const ViewOptions& options, Detail detail, Output& out);

}  // namespace graphmatch::dot
