#include "words.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>

#include "graphmatch/text/parser.h"

namespace gm {
namespace {

bool startsWithEscape(std::string_view text) { return text.starts_with("\\,") || text.starts_with("\\="); }

/// The parts of `text` between separators, without the backslashes that escape.
std::vector<std::string> splitUnescaped(std::string_view text, char separator, size_t mostParts) {
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (startsWithEscape(text.substr(i))) {
      ++i;
      parts.back() += text[i];
    } else if (text[i] == separator && parts.size() < mostParts) {
      parts.emplace_back();
    } else {
      parts.back() += text[i];
    }
  }
  return parts;
}

/// The length of the first item of `list`. A type has commas of its own, in brackets.
size_t lengthOfTypedName(std::string_view list) {
  bool isInType = false;
  int brackets = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    if (startsWithEscape(list.substr(i))) {
      ++i;
      continue;
    }
    if (list[i] == ',' && brackets == 0) return i;
    isInType = isInType || list[i] == '=';
    if (isInType && list[i] == '[') ++brackets;
    if (isInType && list[i] == ']' && brackets > 0) --brackets;
  }
  return list.size();
}

TypedName typedNameIn(const std::string& item, const std::string& flag) {
  const std::vector<std::string> sides = splitUnescaped(item, '=', 2);
  if (sides.size() == 1) return {sides[0]};
  absl::StatusOr<graphmatch::Type> type = graphmatch::parseType(sides[1]);
  if (type.ok()) return {sides[0], *std::move(type)};
  // A name may have a plain `=`, where what follows cannot be meant as a type.
  if (sides[1].find('[') == std::string::npos) return {nameIn(item)};
  throw Failure(flag + ": " + std::string(type.status().message()));
}

}  // namespace

std::string nameIn(const std::string& word) { return splitUnescaped(word, ',', 1)[0]; }

std::vector<TypedName> typedNamesIn(const std::string& list, const std::string& flag) {
  std::vector<TypedName> names;
  for (size_t start = 0; start < list.size();) {
    const size_t length = lengthOfTypedName(std::string_view(list).substr(start));
    if (length > 0) names.push_back(typedNameIn(list.substr(start, length), flag));
    start += length + 1;
  }
  if (names.empty()) throw Failure("expected names between commas, found " + graphmatch::quote(list));
  return names;
}

std::vector<std::string> namesIn(const std::string& list) {
  std::vector<std::string> names = splitUnescaped(list, ',', list.size() + 1);
  std::erase(names, "");
  if (names.empty()) throw Failure("expected names between commas, found " + graphmatch::quote(list));
  return names;
}

std::pair<std::string, std::string> assignmentIn(const std::string& word, const std::string& flag,
                                                 const std::string& form) {
  const std::vector<std::string> sides = splitUnescaped(word, '=', 2);
  if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
    throw Failure(flag + ": expected " + form + ", found " + graphmatch::quote(word));
  return {sides[0], sides[1]};
}

double realIn(std::string_view word, const std::string& flag) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number >= 0 && std::isfinite(number)) return number;
  throw Failure(flag + ": expected a number such as 0.01, found " + graphmatch::quote(word));
}

std::vector<int64_t> sizesIn(std::string text) {
  std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == '(' || c == ')'; });
  std::replace(text.begin(), text.end(), 'x', ',');
  std::vector<int64_t> sizes;
  for (const std::string& size : splitUnescaped(text, ',', text.size() + 1))
    sizes.push_back(numberIn(std::string(absl::StripAsciiWhitespace(size)), "--shape", int64_t{0}));
  return sizes;
}

}  // namespace gm
