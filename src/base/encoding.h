#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphmatch {

/// The length of the well-formed UTF-8 sequence that `text` starts with, or 0.
size_t utf8SequenceLength(std::string_view text);

/// Appends UTF-16 as UTF-8. Half of a surrogate pair is kept as a code point of its own, where utfcpp would refuse it:
/// Python writes such halves, and the start of a file may end in one.
void appendAsUtf8(std::string& out, std::u16string_view units);

/// Well-formed UTF-8 as UTF-16.
std::u16string toUtf16(std::string_view text);

/// The content of a text file as UTF-8 with `\n` line ends: decodes UTF-16, and drops a byte-order mark and a final
/// Ctrl-Z.
std::string decodeText(std::string_view raw);

/// The same for only the first few thousand bytes, which are enough to tell what a file is.
std::string decodeStart(std::string_view raw);

/// Whether decoded content is text. A comment may hold any encoding, so only control characters mark it as binary.
bool isText(std::string_view decoded);

}  // namespace graphmatch
