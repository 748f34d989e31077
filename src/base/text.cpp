#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>

namespace graphmatch {
namespace {

constexpr size_t kLongestQuote = 200;

std::string charsOf(double number, std::chars_format format) {
  std::array<char, 40> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, format).ptr};
}

std::string decodeUtf16(std::string_view raw, bool bigEndian) {
  const auto unitAt = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(raw[at + (bigEndian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(raw[at + (bigEndian ? 1 : 0)]);
  };
  std::string out;
  for (size_t at = 0; at + 1 < raw.size(); at += 2) {
    uint32_t unit = unitAt(at);
    if (unit >> 10 == 0x36 && at + 3 < raw.size() && unitAt(at + 2) >> 10 == 0x37) {
      at += 2;
      unit = 0x10000 + ((unit & 0x3FF) << 10 | (unitAt(at) & 0x3FF));
    }
    appendUtf8(out, unit);
  }
  return out;
}

std::string toUtf8(std::string_view raw) {
  if (raw.starts_with("\xEF\xBB\xBF")) return std::string(raw.substr(3));
  if (raw.starts_with("\xFF\xFE")) return decodeUtf16(raw.substr(2), false);
  if (raw.starts_with("\xFE\xFF")) return decodeUtf16(raw.substr(2), true);
  // Without a mark, UTF-16 shows by the zero byte beside the ASCII character that every one of our texts starts with.
  if (raw.size() >= 2 && raw.size() % 2 == 0 && (raw[0] == 0) != (raw[1] == 0)) return decodeUtf16(raw, raw[0] == 0);
  return std::string(raw);
}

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

std::string formatDouble(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  const double magnitude = std::abs(number);
  if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e16)) return charsOf(number, std::chars_format::scientific);
  const std::string digits = charsOf(number, std::chars_format::fixed);
  return digits.find('.') == std::string::npos ? digits + ".0" : digits;
}

std::string counted(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return cat("1 ", noun);
  return plural.empty() ? cat(count, ' ', noun, 's') : cat(count, ' ', plural);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<int64_t> parseInt(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> parseDouble(std::string_view text) {
  double number = 0;
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

size_t utf8SequenceLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  uint32_t codePoint = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    codePoint = codePoint << 6 | (text[i] & 0x3F);
  }
  constexpr std::array<uint32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = codePoint >> 11 == 0x1B;
  return codePoint >= kSmallest[length] && codePoint <= 0x10FFFF && !surrogate ? length : 0;
}

void appendUtf8(std::string& out, uint32_t codePoint) {
  if (codePoint < 0x80) return out.push_back(static_cast<char>(codePoint));
  const int continuations = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xFF80 >> continuations | codePoint >> 6 * continuations);
  for (int i = continuations - 1; i >= 0; --i) out += static_cast<char>(0x80 | (codePoint >> 6 * i & 0x3F));
}

std::string printable(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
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

std::string decodeText(std::string_view raw) {
  std::string text = toUtf8(raw);
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && at + 1 < text.size() && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

bool globMatches(std::string_view pattern, std::string_view text) {
  size_t p = 0;
  size_t t = 0;
  size_t star = std::string_view::npos;
  size_t resume = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      star = p++;
      resume = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      t += pattern[p++] == '?' ? std::max<size_t>(1, utf8SequenceLength(text.substr(t))) : 1;
    } else if (star != std::string_view::npos) {
      p = star + 1;
      t = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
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
