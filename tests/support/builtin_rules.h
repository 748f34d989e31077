#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "graphmatch/rules/builtin.h"
#include "support/graphs.h"

namespace graphmatch {

// What a built-in set of rules does to a model that is spelt as text.

/// The `bodyOf` the main graph after the set.
inline std::string after(std::string_view set, std::string_view model) {
  return rewritten(model, must(builtinRules(set)));
}

/// What `--explain` says about the set.
inline std::string whyNot(std::string_view set, std::string_view model) {
  return explained(model, must(builtinRules(set)));
}

/// Whether the set changes no statement.
inline bool leaves(std::string_view set, std::string_view model) {
  return after(set, model) == bodyOf(modelOf(model)->graph());
}

}  // namespace graphmatch
