#include "codecs/prototext/scalars.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>

#include "base/encoding.h"
#include "base/text.h"
#include "codecs/prototext/scanner.h"

namespace graphmatch::prototext {
namespace {

/// The letters that may follow a backslash, and what each stands for.
constexpr std::string_view kEscapeLetters = "abfnrtv\\?'\"";
constexpr std::string_view kEscapedBytes = "\a\b\f\n\r\t\v\\?'\"";

bool takeMinus(std::string_view& word) {
  if (!word.starts_with('-')) return false;
  word = trim(word.substr(1));
  return true;
}

bool startsWithDigit(std::string_view word) { return !word.empty() && word.front() >= '0' && word.front() <= '9'; }

/// Takes between `least` and `most` digits from the front of `rest`.
std::optional<uint32_t> takeDigits(std::string_view& rest, int base, size_t least, size_t most) {
  uint32_t number = 0;
  const std::from_chars_result read =
      std::from_chars(rest.data(), rest.data() + std::min(most, rest.size()), number, base);
  const auto count = static_cast<size_t>(read.ptr - rest.data());
  if (count < least) return std::nullopt;
  rest.remove_prefix(count);
  return number;
}

/// Decodes the digits of `\u` or `\U`. The two halves of a surrogate pair make one character.
bool appendCodePoint(std::string& out, std::string_view& rest, size_t digits) {
  constexpr uint32_t kFirstAstral = 0x10000;
  constexpr uint32_t kHighHalf = 0xD800;
  constexpr uint32_t kLowHalf = 0xDC00;
  const std::optional<uint32_t> point = takeDigits(rest, 16, digits, digits);
  if (!point || *point > 0x10FFFF) return false;
  std::u16string units;
  if (*point >= kFirstAstral) {
    units += static_cast<char16_t>(kHighHalf + ((*point - kFirstAstral) >> 10));
    units += static_cast<char16_t>(kLowHalf + (*point & 0x3FF));
  } else {
    units += static_cast<char16_t>(*point);
  }
  if (*point >= kHighHalf && *point < kLowHalf && rest.starts_with("\\u")) {
    rest.remove_prefix(2);
    const std::optional<uint32_t> low = takeDigits(rest, 16, 4, 4);
    if (!low) return false;
    units += static_cast<char16_t>(*low);
  }
  appendAsUtf8(out, units);
  return true;
}

/// Decodes what follows a backslash. Returns false if that is no escape.
bool appendEscape(std::string& out, std::string_view& rest) {
  std::optional<uint32_t> byte = takeDigits(rest, 8, 1, 3);
  if (!byte) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == 'u' || letter == 'U') return appendCodePoint(out, rest, letter == 'u' ? 4 : 8);
    if (letter == 'x' || letter == 'X') byte = takeDigits(rest, 16, 1, 2);
    if (const size_t index = kEscapeLetters.find(letter); index != std::string_view::npos) byte = kEscapedBytes[index];
  }
  if (byte) out += static_cast<char>(*byte);
  return byte.has_value();
}

}  // namespace

std::optional<uint64_t> parseUnsigned(std::string_view word) {
  int base = word.starts_with('0') ? 8 : 10;
  if (word.starts_with("0x") || word.starts_with("0X")) {
    base = 16;
    word.remove_prefix(2);
  }
  uint64_t number = 0;
  const std::from_chars_result read = std::from_chars(word.data(), word.data() + word.size(), number, base);
  if (read.ec != std::errc() || read.ptr != word.data() + word.size()) return std::nullopt;
  return number;
}

std::optional<int64_t> parseInteger(std::string_view word) {
  const bool isNegative = takeMinus(word);
  const std::optional<uint64_t> magnitude = parseUnsigned(word);
  const uint64_t largest = uint64_t{std::numeric_limits<int64_t>::max()} + (isNegative ? 1 : 0);
  if (!magnitude || *magnitude > largest) return std::nullopt;
  return static_cast<int64_t>(isNegative ? 0 - *magnitude : *magnitude);
}

std::optional<double> parseReal(std::string_view word) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double sign = takeMinus(word) ? -1 : 1;
  if (!startsWithDigit(word) && !word.starts_with('.')) {
    const std::string lower = absl::AsciiStrToLower(std::string(word));
    if (lower == "inf" || lower == "infinity") return sign * kInfinity;
    if (lower == "nan") return std::numeric_limits<double>::quiet_NaN();
    return std::nullopt;
  }
  if (const std::optional<uint64_t> whole = parseUnsigned(word)) return sign * static_cast<double>(*whole);
  if (word.ends_with('f') || word.ends_with('F')) word.remove_suffix(1);
  if (word.find_first_of("xX") != std::string_view::npos) return std::nullopt;
  double number = 0;
  const absl::from_chars_result read = absl::from_chars(word.data(), word.data() + word.size(), number);
  if (read.ptr != word.data() + word.size()) return std::nullopt;
  if (read.ec == std::errc::result_out_of_range && number > 1) number = kInfinity;
  return sign * number;
}

std::optional<bool> parseFlag(std::string_view word) {
  if (word == "true" || word == "True" || word == "t" || word == "1") return true;
  if (word == "false" || word == "False" || word == "f" || word == "0") return false;
  return std::nullopt;
}

bool isIdentifier(std::string_view word) {
  const auto belongs = [](char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_'; };
  return !word.empty() && !startsWithDigit(word) && std::all_of(word.begin(), word.end(), belongs);
}

std::string decodeStrings(std::string_view file, std::string_view pieces) {
  std::string out;
  for (std::string_view rest = pieces; !rest.empty();) {
    const char quoteMark = rest.front();
    rest.remove_prefix(1);
    while (rest.front() != quoteMark) {
      const char* place = rest.data();
      rest.remove_prefix(1);
      if (*place != '\\') {
        out += *place;
      } else if (!appendEscape(out, rest)) {
        failAt(file, place, "this is no escape; write a backslash as \\\\");
      }
    }
    Scanner between(file, rest.substr(1));
    between.takeSpace();
    rest = between.rest();
  }
  return out;
}

std::string spellString(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\";
  constexpr std::string_view kLetters = "nrt\"'\\";
  std::string out = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (const size_t index = kSpecial.find(c); index != std::string_view::npos) {
      append(out, '\\', kLetters[index]);
    } else if (absl::ascii_isprint(byte)) {
      out += c;
    } else {
      out += '\\';
      for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + ((byte >> shift) & 7));
    }
  }
  return out + '"';
}

std::string spellDouble(double number) { return formatDouble(number); }

std::string spellFloat(float number) {
  if (!std::isfinite(number)) return formatDouble(number);
  std::array<char, 32> digits{};
  const std::to_chars_result written = std::to_chars(digits.data(), digits.data() + digits.size(), number);
  // As a double it keeps those digits, and gains the `.0` that tells it from an integer.
  return formatDouble(parseDouble({digits.data(), written.ptr}).value_or(number));
}

}  // namespace graphmatch::prototext
