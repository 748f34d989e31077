#pragma once

#include <filesystem>
#include <string_view>

#include <absl/status/statusor.h>

#include "formats/codecs.h"

namespace graphmatch {

/// The codec that is surest of `content`, or an error that says what it is instead and what to do. `claimed` is that
/// of its file's extension, or null: what is only possibly a model is refused if it claims to be of another format.
absl::StatusOr<const Codec*> detectCodec(std::string_view content, const Codec* claimed);

/// `path`, unless it is a folder that one of `codecs` takes for a model: then the file that the first of them names.
std::filesystem::path fileToRead(const std::filesystem::path& path, Codecs codecs);

}  // namespace graphmatch
