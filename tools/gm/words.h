#pragma once

#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "failure.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/ir/type.h"

// What one word of a command line says. A comma or `=` that is meant as itself has a backslash before it. Each function
// throws Failure.
namespace gm {

/// `A,B`.
std::vector<std::string> namesIn(const std::string& list);

/// `A=f32[1, 3],B`.
struct TypedName {
  std::string name;
  std::optional<graphmatch::Type> type;
};
std::vector<TypedName> typedNamesIn(const std::string& list, const std::string& flag);

/// The two sides of `NAME=VALUE`.
std::pair<std::string, std::string> assignmentIn(const std::string& word, const std::string& flag,
                                                 const std::string& form);

/// `1,3,8`, also as other tools print it: `[1, 3, 8]` or `1x3x8`.
std::vector<int64_t> sizesIn(std::string text);

/// `word` without the backslashes that escape.
std::string nameIn(const std::string& word);

double realIn(std::string_view word, const std::string& flag);

template <typename Number>
Number numberIn(std::string_view word, const std::string& flag, Number least) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number >= least) return number;
  throw Failure(flag + ": expected a whole number from " + std::to_string(least) + " to " +
                std::to_string(std::numeric_limits<Number>::max()) + ", found " + graphmatch::quote(word));
}

}  // namespace gm
