#pragma once

#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "failure.h"
#include "graphmatch/base/messages.h"

// Kinds of flag. Each takes exactly one word, so that IN may follow any of them. CLI11 is slow to compile, so only
// options.cpp includes this.
namespace gm {

using Setter = std::function<void(const std::string&)>;

inline CLI::Option* addValue(CLI::App& app, const char* flag, const std::string& type, const std::string& help,
                             const Setter& set) {
  const auto setEach = [set](const CLI::results_t& words) {
    for (const std::string& word : words) set(word);
    return true;
  };
  const auto nonEmpty = [](const std::string& word) { return std::string(word.empty() ? "the value is empty" : ""); };
  return app.add_option(flag, setEach, help)->type_name(type)->check(nonEmpty);
}

inline CLI::Option* addText(CLI::App& app, const char* flag, const char* type, const char* help, std::string& text) {
  return addValue(app, flag, type, help, [&text](const std::string& word) { text = word; });
}

inline std::vector<std::string> namesIn(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream words(list);
  for (std::string name; std::getline(words, name, ',');) {
    if (!name.empty()) names.push_back(name);
  }
  if (names.empty()) throw Failure("expected names between commas, found " + graphmatch::quote(list));
  return names;
}

inline CLI::Option* addNames(CLI::App& app, const char* flag, const char* help, std::vector<std::string>& names) {
  const auto add = [&names](const std::string& list) {
    for (std::string& name : namesIn(list)) names.push_back(std::move(name));
  };
  return addValue(app, flag, "A,B", help, add)->take_all();
}

/// The parts of `text` between separators. A comma or `=` that is meant as itself has a backslash before it.
inline std::vector<std::string> escapedPartsOf(std::string_view text, char separator, size_t mostParts) {
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escapes = text.substr(i).starts_with("\\,") || text.substr(i).starts_with("\\=");
    if (text[i] == separator && parts.size() < mostParts) {
      parts.emplace_back();
    } else {
      parts.back() += text[escapes ? ++i : i];
    }
  }
  return parts;
}

inline std::vector<std::string> escapedNamesIn(const std::string& list) {
  std::vector<std::string> names = escapedPartsOf(list, ',', list.size() + 1);
  std::erase(names, "");
  if (names.empty()) throw Failure("expected names between commas, found " + graphmatch::quote(list));
  return names;
}

/// The two sides of `NAME=VALUE`.
inline std::pair<std::string, std::string> assignmentIn(const std::string& word, const std::string& flag,
                                                        const std::string& form) {
  const std::vector<std::string> sides = escapedPartsOf(word, '=', 2);
  if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
    throw Failure(flag + ": expected " + form + ", found " + graphmatch::quote(word));
  return {sides[0], sides[1]};
}

inline double realIn(std::string_view word, const std::string& flag) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number >= 0 && std::isfinite(number)) return number;
  throw Failure(flag + ": expected a number such as 0.01, found " + graphmatch::quote(word));
}

template <typename Number>
Number numberIn(std::string_view word, const std::string& flag, Number least) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number >= least) return number;
  throw Failure(flag + ": expected a whole number from " + std::to_string(least) + " to " +
                std::to_string(std::numeric_limits<Number>::max()) + ", found " + graphmatch::quote(word));
}

template <typename Number, typename Target>
CLI::Option* addNumber(CLI::App& app, const char* flag, const char* help, Number least, Target& target) {
  return addValue(app, flag, "N", help,
                  [=, &target](const std::string& word) { target = numberIn(word, flag, least); });
}

template <typename Choice, typename Target>
CLI::Option* addChoice(CLI::App& app, const char* flag, const char* help,
                       const std::vector<std::pair<std::string_view, Choice>>& choices, Target& target) {
  std::string all;
  for (const auto& choice : choices) all.append(all.empty() ? "" : "|").append(choice.first);
  return addValue(app, flag, all, help, [=, &target](const std::string& word) {
    std::vector<std::string_view> names;
    for (const auto& [name, choice] : choices) {
      if (name == word) {
        target = choice;
        return;
      }
      names.push_back(name);
    }
    throw Failure(flag +
                  (": expected " + all + ", found " + graphmatch::quote(word) + graphmatch::didYouMean(word, names)));
  });
}

}  // namespace gm
