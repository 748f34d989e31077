#pragma once

#include <absl/status/status.h>

#include "formats/codec.h"
#include "graphmatch/base/output.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::explorer {

/// The row of this format in the table of formats.
const Codec& codec();

/// Writes `model` as a Model Explorer document. Unreadable tensor data is a warning, unless its `Drawing` requires it.
absl::Status write(const Model& model, const ViewOptions& options, Output& out);

}  // namespace graphmatch::explorer
