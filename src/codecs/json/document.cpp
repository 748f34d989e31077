#include "codecs/json/document.h"

#include <charconv>
#include <limits>

#include "base/encoding.h"
#include "frameworks/torch/archive/failure.h"

namespace graphmatch::pt2 {
namespace {

/// Takes the four digits of a `\u` escape off `rest`.
uint32_t takeCodeUnit(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, 4);
  uint32_t unit = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() != 4) {
    failCorrupt("its JSON has a malformed \\u escape");
  }
  rest.remove_prefix(4);
  return unit;
}

/// The same, with the second half of a surrogate pair. Python also writes lone halves, and those are kept.
uint32_t takeCodePoint(std::string_view& rest) {
  const uint32_t high = takeCodeUnit(rest);
  if ((high & 0xFC00) != 0xD800 || !rest.starts_with("\\u")) return high;
  std::string_view after = rest.substr(2);
  const uint32_t low = takeCodeUnit(after);
  if ((low & 0xFC00) != 0xDC00) return high;
  rest = after;
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

}  // namespace

std::string_view Json::decode(std::string_view escaped) const {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  size_t backslash = escaped.find('\\');
  if (backslash == std::string_view::npos) return escaped;
  std::string decoded;
  for (; backslash != std::string_view::npos; backslash = escaped.find('\\')) {
    decoded += escaped.substr(0, backslash);
    const char letter = backslash + 1 < escaped.size() ? escaped[backslash + 1] : '\0';
    const size_t simple = kLetters.find(letter);
    if (letter != 'u' && simple == std::string_view::npos) failCorrupt("its JSON has a malformed escape");
    escaped.remove_prefix(backslash + 2);
    appendUtf8(decoded, letter == 'u' ? takeCodePoint(escaped) : static_cast<uint32_t>(kMeanings[simple]));
  }
  decoded += escaped;
  return document_->decoded_.copy(std::string_view(decoded));
}

Json Json::mismatch(std::string_view expected) const {
  constexpr size_t kShown = 40;
  if (!exists()) failCorrupt("its JSON lacks ", expected);
  failCorrupt("its JSON has ", quote(raw().substr(0, kShown)), " at byte ", token_->begin, ", where ", expected,
              " belongs");
}

std::string_view Json::key() const {
  if (!exists() || token_->key == 0) return {};
  const std::string_view upToValue(at(token_->key), token_->begin - token_->key);
  return decode(upToValue.substr(0, upToValue.rfind('"')));
}

Json Json::required(std::string_view plain) const {
  const Json member = (*this)[plain];
  return member ? member : mismatch(cat("an object with ", quote(plain)));
}

Json Json::choice() const {
  const bool single = isObject() && token_->span > 1 && token_[1].span + 1 == token_->span;
  return single ? *begin() : mismatch("an object with one member");
}

size_t Json::size() const {
  size_t count = 0;
  for (Iterator item = begin(); item != end(); ++item) ++count;
  return count;
}

std::string_view Json::text() const {
  if (!isString()) mismatch("a string");
  return decode(raw().substr(1, raw().size() - 2));
}

std::optional<int64_t> Json::maybeInteger() const { return parseInt(raw()); }

int64_t Json::integer() const {
  const std::optional<int64_t> number = maybeInteger();
  if (!number) mismatch("a 64-bit integer");
  return *number;
}

bool Json::boolean() const {
  if (first() != 't' && first() != 'f') mismatch("true or false");
  return first() == 't';
}

double Json::number() const {
  const std::string_view word = isString() ? text() : raw();
  if (word == "Infinity") return std::numeric_limits<double>::infinity();
  if (word == "-Infinity") return -std::numeric_limits<double>::infinity();
  if (word == "NaN") return std::numeric_limits<double>::quiet_NaN();
  const std::optional<double> number = parseDouble(raw());
  if (!number) mismatch("a number");
  return *number;
}

}  // namespace graphmatch::pt2
