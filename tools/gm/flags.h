#pragma once

#include <charconv>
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
