#include "codecs/json/document.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include "base/encoding.h"
#include "base/malformed.h"
#include "base/prefetch.h"

namespace graphmatch {
namespace {

constexpr std::string_view kUnicodeEscape = "\\u";

/// Takes a `\u` escape off `rest`.
char16_t takeCodeUnit(std::string_view& rest) {
  constexpr size_t kDigits = 4;
  const std::string_view digits = rest.substr(kUnicodeEscape.size(), kDigits);
  uint16_t unit = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
  if (end - digits.data() != kDigits) failMalformed("its JSON has a malformed \\u escape");
  rest.remove_prefix(kUnicodeEscape.size() + kDigits);
  return unit;
}

/// Takes a run of `\u` escapes off `rest`, since one character may need two of them.
std::u16string takeCodeUnits(std::string_view& rest) {
  std::u16string units;
  while (rest.starts_with(kUnicodeEscape)) units += takeCodeUnit(rest);
  return units;
}

/// Takes an escape such as `\n` off `rest`.
char takeShortEscape(std::string_view& rest) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const size_t index = rest.size() < 2 ? std::string_view::npos : kLetters.find(rest[1]);
  if (index == std::string_view::npos) failMalformed("its JSON has a malformed escape");
  rest.remove_prefix(2);
  return kMeanings[index];
}

}  // namespace

std::string_view Json::decode(std::string_view escaped) const {
  size_t backslash = escaped.find('\\');
  if (backslash == std::string_view::npos) return escaped;
  std::string decoded;
  for (; backslash != std::string_view::npos; backslash = escaped.find('\\')) {
    decoded += escaped.substr(0, backslash);
    escaped.remove_prefix(backslash);
    if (escaped.starts_with(kUnicodeEscape)) {
      appendAsUtf8(decoded, takeCodeUnits(escaped));
    } else {
      decoded += takeShortEscape(escaped);
    }
  }
  decoded += escaped;
  const std::lock_guard lock(document_->decodedMutex_);
  return document_->decoded_.copy(std::string_view(decoded));
}

Json Json::mismatch(std::string_view expected) const {
  constexpr size_t kShown = 40;
  if (!exists()) failMalformed("its JSON lacks ", expected);
  failMalformed("its JSON has ", quote(raw().substr(0, kShown)), " at byte ", token_->begin, ", where ", expected,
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
  if (exists() && token_->span >= JsonDocument::kLongSpan)
    return document_->sizesOfLongValues_.at(token_ - document_->tokens_.data());
  size_t count = 0;
  for (Iterator item = begin(); item != end(); ++item) ++count;
  return count;
}

void Json::prefetch() const {
  constexpr ptrdiff_t kMostBytes = 4096;
  if (!exists()) return;
  prefetchBytes(token_, 0, std::min<ptrdiff_t>(token_->span * sizeof(Token), kMostBytes));
  prefetchBytes(raw().data(), 0, std::min(std::ssize(raw()), kMostBytes));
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

}  // namespace graphmatch
