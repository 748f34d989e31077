#include "base/encoding.h"

#include <utf8.h>

#include <algorithm>
#include <iterator>

namespace graphmatch {
namespace {

constexpr char kEndOfFileMark = '\x1a';

bool isHighSurrogate(char16_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
bool isLowSurrogate(char16_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }

std::string decodeUtf16(std::string_view raw, bool bigEndian) {
  std::u16string units;
  for (; raw.size() >= 2; raw.remove_prefix(2)) {
    const uint8_t high = raw[bigEndian ? 0 : 1];
    const uint8_t low = raw[bigEndian ? 1 : 0];
    units += static_cast<char16_t>(high << 8 | low);
  }
  std::string out;
  appendAsUtf8(out, units);
  return out;
}

std::string toUtf8(std::string_view raw) {
  if (raw.starts_with("\xEF\xBB\xBF")) return std::string(raw.substr(3));
  if (raw.starts_with("\xFF\xFE")) return decodeUtf16(raw.substr(2), false);
  if (raw.starts_with("\xFE\xFF")) return decodeUtf16(raw.substr(2), true);
  // Without a mark, UTF-16 shows by the zero byte beside the ASCII character that every one of our texts starts with.
  if (raw.size() >= 2 && raw.size() % 2 == 0) {
    if (raw[0] == 0 && raw[1] != 0) return decodeUtf16(raw, /*bigEndian=*/true);
    if (raw[0] != 0 && raw[1] == 0) return decodeUtf16(raw, /*bigEndian=*/false);
  }
  return std::string(raw);
}

}  // namespace

size_t utf8SequenceLength(std::string_view text) {
  constexpr size_t kLongest = 4;
  text = text.substr(0, kLongest);
  if (utf8::find_invalid(text.begin(), text.end()) == text.begin()) return 0;
  auto end = text.begin();
  utf8::unchecked::next(end);
  return end - text.begin();
}

void appendAsUtf8(std::string& out, std::u16string_view units) {
  while (!units.empty()) {
    const bool isPair = units.size() >= 2 && isHighSurrogate(units[0]) && isLowSurrogate(units[1]);
    if (isPair) {
      utf8::unchecked::utf16to8(units.begin(), units.begin() + 2, std::back_inserter(out));
    } else {
      utf8::unchecked::append(units[0], std::back_inserter(out));
    }
    units.remove_prefix(isPair ? 2 : 1);
  }
}

std::u16string toUtf16(std::string_view text) { return utf8::utf8to16(text); }

std::string decodeText(std::string_view raw) {
  std::string text = toUtf8(raw);
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t at = kept; at < text.size(); ++at) {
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
