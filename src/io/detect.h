#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// The format that the extension of `path` stands for, in any case.
std::optional<Format> formatOfExtension(const std::filesystem::path& path);

/// The reader that `content` belongs to, or an error that says what it is instead and what to do. `claimed` is the
/// format of its file's extension: text that is not plainly a graph is refused if it claims to be a model.
absl::StatusOr<Format> detectFormat(std::string_view content, std::optional<Format> claimed);

}  // namespace graphmatch
