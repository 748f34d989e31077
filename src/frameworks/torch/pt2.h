#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "formats/codec.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

/// The archives of `torch.export.save`, from PyTorch 2.3 on. Errors do not name the file.
namespace graphmatch::pt2 {

/// The row of this format in the table of formats.
const Codec& codec();

/// Whether `content` starts like a zip archive or a pickled checkpoint. `read` then gives a model, or says what else
/// the file is and what to do about it.
bool recognises(std::string_view content);

/// Reads the program called `program`; empty picks `model`, or the only one. Weights stay in `file` until they are
/// needed. Any content may be passed: an empty file or a Git LFS pointer is named as such in the error.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& file, std::string_view program = {});

struct WriteOptions {
  /// Encodes every node and value anew, even those that could be copied from the input.
  bool forceReencode = false;
};

/// Writes a model that `read` made, in the layout and spelling that it came in.
absl::Status write(const Model& model, Output& out, const WriteOptions& options = {});

/// About how many bytes `write` will give.
uint64_t estimatedSize(const Model& model);

/// The Python module that registers the model's merged operators, or nothing if it has none.
absl::StatusOr<std::optional<std::string>> operatorModule(const Model& model);

}  // namespace graphmatch::pt2
