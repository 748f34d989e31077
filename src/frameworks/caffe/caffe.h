#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "formats/codec.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::caffe {

/// The row of this format in the table of formats.
const Codec& codec();

/// Reads the net of inference from the .prototxt `text`, and marks it unedited. `weights` is the content of its
/// .caffemodel, and stays where it is. The paths only go into messages and the envelope.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& text, const std::optional<Bytes>& weights,
                                            const std::filesystem::path& textPath = {},
                                            const std::filesystem::path& weightsPath = {});

/// The content of the two files of a model. It refers to the model.
struct Files {
  Bytes text;
  /// Empty for a model that was read without a .caffemodel. Its text holds what weights it has.
  OutputSet::Producer weights;
  bool fitsSourceWeights = true;    ///< Whether the .caffemodel that was read would serve as well.
  bool copiesSourceWeights = true;  ///< Whether `weights` writes a copy of that file.
};

/// An unedited model gives the bytes that were read, unless `forceReencode`.
absl::StatusOr<Files> encode(const Model& model, bool forceReencode = false);

}  // namespace graphmatch::caffe
