#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "failure.h"
#include "graphmatch/base/messages.h"
#include "words.h"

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

inline CLI::Option* addNames(CLI::App& app, const char* flag, const char* help, std::vector<std::string>& names) {
  const auto add = [&names](const std::string& list) {
    for (std::string& name : namesIn(list)) names.push_back(std::move(name));
  };
  return addValue(app, flag, "A,B", help, add)->take_all();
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
