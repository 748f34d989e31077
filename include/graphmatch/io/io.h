#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

struct LoadOptions {
  /// Which program of a .pt2 that holds several. Empty picks `model`, or the only one.
  std::string program;
};

/// Opens a .pt2, ONNX, .tnnproto, SSA text or TextGraph, told apart by content. "-" is standard input. Weights stay in
/// the file until they are needed. An error starts with the path.
absl::StatusOr<std::unique_ptr<Model>> loadModel(const std::filesystem::path& path, const LoadOptions& options = {});

/// The same for bytes at hand. `path` names them in messages, and its folder is where ONNX external data is sought.
absl::StatusOr<std::unique_ptr<Model>> loadModel(const Bytes& bytes, const std::filesystem::path& path,
                                                 const LoadOptions& options = {});

struct SaveOptions {
  /// By default the path's extension decides, and failing that the model's own format.
  std::optional<Format> format;

  ViewOptions view;

  /// Encodes every node and value anew, even those that could be copied from the input. It exists to test encoders.
  bool forceReencode = false;

  /// Called as a long write proceeds, with the bytes written and an estimate of their total.
  std::function<void(uint64_t written, uint64_t total)> progress;
};

/// Writes `model` in its own format or as a view; operators are never translated between frameworks. "-" is standard
/// output. The file appears whole or not at all, so `path` may be the model's own input. ONNX external data, and the
/// `STEM_ops.py` of a .pt2 with merged operators, go beside it.
absl::Status saveModel(const Model& model, const std::filesystem::path& path, const SaveOptions& options = {});

/// The same into a string. It fails for a model that needs files beside it.
absl::StatusOr<std::string> saveToString(const Model& model, Format format, const SaveOptions& options = {});

}  // namespace graphmatch
