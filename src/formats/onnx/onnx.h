#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// Whether `bytes` start as an ONNX model does. A truncated model passes, so that `read` can say what is wrong.
bool recognises(std::string_view bytes);

/// Reads a model, infers the types that it does not record, and marks it unedited. Tensors stay in `bytes`, or in the
/// external data files under `folder`.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& bytes, const std::filesystem::path& folder);

struct WriteOptions {
  /// The file that `out` will become; absent for standard output or a string. External data goes beside it.
  std::optional<std::filesystem::path> destination;

  /// Encodes every node and tensor anew, even those that could be copied from the input.
  bool forceReencode = false;
};

/// Writes `model` to `out`, which the caller then commits. Data files are in place by the time it returns.
absl::Status write(const Model& model, Output& out, const WriteOptions& options = {});

}  // namespace graphmatch::onnx
