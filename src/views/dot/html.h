#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The pieces of Graphviz's HTML labels. Text from a model gets into one only through `htmlText`.
namespace graphmatch::dot {

/// `text` as it is, cut short if it is long.
std::string htmlText(std::string_view text, size_t mostCharacters = 64);

/// `html` in small grey letters.
std::string smallPrint(std::string_view html);

/// One line for the `details` below; empty if `html` is.
std::string detailLine(std::string_view html);

/// `title` above `details` in small print, of which there may be none.
std::string titled(std::string_view title, std::string_view details);

}  // namespace graphmatch::dot
