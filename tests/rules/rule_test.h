#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "graphmatch/rules/builtin.h"
#include "support/graphs.h"

namespace graphmatch {

/// A model of `dialect` with these inputs, statements and results. A semicolon ends a statement.
inline std::string program(std::string_view dialect, std::string_view inputs, std::string_view body) {
  return cat("dialect ", dialect, "\ngraph(", inputs, "):\n", join(split(body, ';'), "\n"), '\n');
}

inline std::string after(std::string_view set, std::string_view model) {
  return rewritten(model, must(builtinRules(set)));
}
inline std::string whyNot(std::string_view set, std::string_view model) {
  return explained(model, must(builtinRules(set)));
}
inline bool leaves(std::string_view set, std::string_view model) {
  return after(set, model) == bodyOf(modelOf(model)->graph());
}

/// `text` with its first `from` replaced: a near miss of a model that fuses.
inline std::string with(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace graphmatch
