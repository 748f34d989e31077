#include "base/caret.h"

#include <algorithm>

#include "base/text.h"

namespace graphmatch {
namespace {

constexpr size_t kContextWidth = 100;

std::string shown(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  return printable(spaced);
}

size_t countCharacters(std::string_view text) {
  return static_cast<size_t>(std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

std::string describePlace(std::string_view text, size_t offset, std::string_view message) {
  const std::string_view earlier = text.substr(0, offset);
  const std::string_view head = earlier.substr(earlier.rfind('\n') + 1);
  const std::string_view tail = text.substr(earlier.size(), kContextWidth);
  const std::string lead = shown(head.substr(head.size() - std::min(head.size(), kContextWidth)));
  return cat(std::count(earlier.begin(), earlier.end(), '\n') + 1, ':', countCharacters(head) + 1, ": ", message, '\n',
             lead, shown(tail.substr(0, tail.find('\n'))), '\n', std::string(countCharacters(lead), ' '), '^');
}

}  // namespace graphmatch
