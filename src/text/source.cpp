#include "text/source.h"

#include <algorithm>

#include "base/log.h"

namespace graphmatch {
namespace {

constexpr size_t kContextWidth = 100;
constexpr int kMostWarnings = 20;

std::string_view lineOf(std::string_view text, uint32_t number) {
  for (uint32_t line = 1; line < number; ++line) {
    const size_t end = text.find('\n');
    text = end == std::string_view::npos ? std::string_view() : text.substr(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string shown(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  return printable(spaced);
}

size_t countCharacters(std::string_view text) {
  return static_cast<size_t>(std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

void Source::warnAt(Location where, std::string_view message) const {
  if (++warnings_ <= kMostWarnings) warn(describe(where, message));
  if (warnings_ == kMostWarnings + 1) warn(printable(name), ": further warnings are not shown");
}

std::string Source::describe(Location where, std::string_view message) const {
  const std::string_view line = lineOf(text, where.line);
  const size_t offset = std::min<size_t>(std::max(where.column, 1U) - 1, line.size());
  const size_t start = offset > kContextWidth ? offset - kContextWidth : 0;
  const std::string before = shown(line.substr(start, offset - start));
  return cat(printable(name), ':', std::max(where.line, 1U), ':', countCharacters(line.substr(0, offset)) + 1, ": ",
             message, '\n', before, shown(line.substr(offset, kContextWidth)), '\n',
             std::string(countCharacters(before), ' '), '^');
}

}  // namespace graphmatch
