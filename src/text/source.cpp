#include "text/source.h"

#include <algorithm>

#include "base/caret.h"
#include "base/log.h"

namespace graphmatch {
namespace {

constexpr int kMostWarnings = 20;

size_t offsetOf(Location where, std::string_view text) {
  const auto endOfLine = [&](size_t from) { return std::min(text.find('\n', from), text.size()); };
  size_t start = 0;
  for (uint32_t line = 1; line < where.line && start < text.size(); ++line) start = endOfLine(start) + 1;
  return std::min<size_t>(start + std::max(where.column, 1U) - 1, endOfLine(start));
}

}  // namespace

void Source::warnAt(Location where, std::string_view message) const {
  ++warnings_;
  if (warnings_ <= kMostWarnings) warn(describe(where, message));
  if (warnings_ == kMostWarnings + 1) warn(printable(name), ": further warnings are not shown");
}

std::string Source::describe(Location where, std::string_view message) const {
  return cat(printable(name), ':', describePlace(text, offsetOf(where, text), message));
}

}  // namespace graphmatch
