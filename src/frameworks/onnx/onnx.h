#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "formats/codec.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// The row of this format in the table of formats.
const Codec& codec();

/// Whether `bytes` start as an ONNX model does. A truncated model passes, so that `read` can say what is wrong.
bool recognises(std::string_view bytes);

/// Reads a model, infers the types that it does not record, and marks it unedited. Tensors stay in `bytes`, or in
/// external data files. `place` says where those are: it is the model's own file, which may be a link, or else a
/// folder.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& bytes, const std::filesystem::path& place);

struct WriteOptions {
  /// What `out` belongs to. External data goes beside it. Null counts as a stream.
  const Destination* destination = nullptr;

  /// Encodes every node and tensor anew, even those that could be copied from the input.
  bool forceReencode = false;
};

/// Writes `model` to `out`, and adds its data files to the outputs of the destination.
absl::Status write(const Model& model, Output& out, const WriteOptions& options = {});

}  // namespace graphmatch::onnx
