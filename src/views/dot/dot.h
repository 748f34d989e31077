#pragma once

#include <absl/status/status.h>

#include "formats/codec.h"
#include "graphmatch/base/output.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::dot {

/// The row of this format in the table of formats.
const Codec& codec();

/// Writes `model` as one Graphviz digraph. Of the options, only the highlights apply.
absl::Status write(const Model& model, const ViewOptions& options, Output& out);

}  // namespace graphmatch::dot
