#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/codec.h"

// Look-ups in the table of formats.
namespace graphmatch {

const Codec& codecOf(Format format);

/// The codec that the extension of `path` stands for, in any case; null if there is none.
const Codec* codecOfExtension(const std::filesystem::path& path);

/// The codecs that read, the most particular first.
std::vector<const Codec*> readingCodecs();

/// `a, b or c`.
std::string listAlternatives(const std::vector<std::string>& words);

}  // namespace graphmatch
