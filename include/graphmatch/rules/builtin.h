#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/pattern/rule.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// A set of rules that ships with the library.
struct BuiltinRuleSet {
  std::string_view name;
  std::string_view summary;
};

/// Every set, in the order in which a manual lists them.
std::vector<BuiltinRuleSet> builtinRuleSets();

/// A set as a rule file, which `parseRules` reads. An unknown name is an error that suggests the nearest.
absl::StatusOr<std::string> builtinRuleText(std::string_view name);

/// The rules of a set, in order, for all dialects.
absl::StatusOr<std::vector<Rule>> builtinRules(std::string_view name);

}  // namespace graphmatch
#pragma GCC visibility pop
