#include "graphmatch/base/messages.h"

#include <algorithm>
#include <numeric>

#include <absl/strings/ascii.h>

#include "base/encoding.h"
#include "base/text.h"

namespace graphmatch {
namespace {

constexpr size_t kLongestQuote = 200;

/// Levenshtein distance that ignores case.
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = diagonal + (absl::ascii_tolower(c) == absl::ascii_tolower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return cat("1 ", noun);
  return plural.empty() ? cat(count, ' ', noun, 's') : cat(count, ' ', plural);
}

std::string printable(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  if (std::ranges::all_of(text, absl::ascii_isprint)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t length = utf8SequenceLength(text);
    const bool c1Control = length == 2 && lead == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0;
    const bool plain = length > 0 && lead >= 0x20 && lead != 0x7F && !c1Control;
    if (plain) {
      out += text.substr(0, length);
    } else {
      append(out, "\\x", kHex[lead >> 4], kHex[lead & 15]);
    }
    text.remove_prefix(plain ? length : 1);
  }
  return out;
}

std::string quote(std::string_view text) {
  return cat('\'', printable(text.substr(0, kLongestQuote)), text.size() > kLongestQuote ? "...'" : "'");
}

std::string didYouMean(std::string_view word, const std::vector<std::string_view>& candidates) {
  if (word.size() > kLongestQuote) return "";
  size_t best = std::max<size_t>(2, word.size() / 3) + 1;
  std::string_view nearest;
  for (const std::string_view candidate : candidates) {
    const size_t lengthGap = std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
    if (lengthGap >= best || candidate == word) continue;
    const size_t distance = editDistance(word, candidate);
    if (distance < best && distance < std::max(word.size(), candidate.size())) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : cat("; did you mean ", quote(nearest), '?');
}

}  // namespace graphmatch
