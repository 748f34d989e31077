#pragma once

#include <algorithm>
#include <memory>

#include <absl/status/statusor.h>

#include "formats/codec.h"

namespace graphmatch::tensorflow {

/// The rows of its formats in the table of formats.
const Codec& graphDefCodec();
const Codec& graphDefTextCodec();
const Codec& savedModelCodec();

/// Reads a model in one of those formats, and marks it unedited. Its weights stay in the file, unless that is text.
absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source, Format format);

/// Writes a model that `read` made in any of them. In its own, an unedited one is the bytes that were read, unless
/// `forceReencode`. As a GraphDef, a SavedModel is frozen and keeps only what its signatures need.
absl::Status write(const Model& model, Format format, const Destination& destination, bool forceReencode = false);

}  // namespace graphmatch::tensorflow
