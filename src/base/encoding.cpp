#include "base/encoding.h"

#include <algorithm>
#include <array>

namespace graphmatch {
namespace {

constexpr char kEndOfFileMark = '\x1a';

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

}  // namespace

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

std::string decodeText(std::string_view raw) {
  std::string text = toUtf8(raw);
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && at + 1 < text.size() && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  if (text.ends_with(kEndOfFileMark)) text.pop_back();
  return text;
}

std::string decodeStart(std::string_view raw) {
  constexpr size_t kSample = 4096;
  return decodeText(raw.substr(0, kSample));
}

bool isText(std::string_view decoded) {
  const auto isControl = [](unsigned char c) { return c < '\t' || (c > '\r' && c < kEndOfFileMark); };
  return std::none_of(decoded.begin(), decoded.end(), isControl);
}

}  // namespace graphmatch
