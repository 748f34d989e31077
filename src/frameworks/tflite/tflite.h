#pragma once

#include <memory>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "formats/codec.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tflite {

/// The row of this format in the table of formats.
const Codec& codec();

/// Reads a model and marks it unedited. Its weights stay in `bytes`. The main graph is that of the signature called
/// `signature`, or by default the first subgraph. The other subgraphs that no operator holds become functions.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& bytes, std::string_view signature = {});

/// An unedited model is written as the bytes that were read, unless `forceReencode`.
absl::Status write(const Model& model, Output& out, bool forceReencode = false);

}  // namespace graphmatch::tflite
