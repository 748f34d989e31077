#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/base/messages.h"

// Abseil's string helpers take absl::string_view, which some distributions build as a type of its own. These take the
// standard one, and never depend on the locale.
namespace graphmatch {

/// The shortest text that reads back as `number`, spelt as Python's repr: `1.0`, `1e-05`, `-inf`, `nan`.
std::string formatDouble(double number);

/// `number` with at most that many significant digits.
std::string formatDouble(double number, int digits);

inline void appendPiece(std::string& out, std::string_view text) { out += text; }
inline void appendPiece(std::string& out, char c) { out += c; }
inline void appendPiece(std::string& out, double number) { out += formatDouble(number); }
template <std::integral Integer>
void appendPiece(std::string& out, Integer number) {
  out += std::to_string(number);
}

/// Appends each piece, text or number, to `out`.
template <typename... Pieces>
void append(std::string& out, const Pieces&... pieces) {
  (appendPiece(out, pieces), ...);
}

/// The pieces, text or numbers, joined with nothing between them.
template <typename... Pieces>
std::string cat(const Pieces&... pieces) {
  std::string out;
  append(out, pieces...);
  return out;
}

/// `format(item)` for each item, with `separator` between them.
template <typename Range, typename Format>
std::string join(const Range& items, std::string_view separator, Format format) {
  std::string out;
  std::string_view before;
  for (const auto& item : items) {
    append(out, before, format(item));
    before = separator;
  }
  return out;
}

template <typename Range>
std::string join(const Range& items, std::string_view separator) {
  return join(items, separator, [](const auto& item) { return item; });
}

/// The parts between separators; empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `text` without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// The number that all of `text` spells, if it is in range.
std::optional<int64_t> parseInt(std::string_view text);
std::optional<double> parseDouble(std::string_view text);

/// Whether `text` fits `pattern`, in which `*` is any run of characters and `?` any one.
bool globMatches(std::string_view pattern, std::string_view text);

}  // namespace graphmatch
