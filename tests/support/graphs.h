#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"
#include "support/testing.h"

namespace graphmatch {

// Models and rules from text. Wherever one of these meets an error, the test fails.

/// The SSA text of a model of `dialect` with these inputs, statements and results. A semicolon ends a statement.
std::string program(std::string_view dialect, std::string_view inputs, std::string_view body);
/// The text of a rule that replaces one expression of `inputs` with another.
std::string ruleText(std::string_view pattern, std::string_view replacement, std::string_view inputs = "%x");
/// `text` with its first `from` replaced, as for a near miss of a model that matches.
std::string with(std::string text, std::string_view from, std::string_view to);

/// The model that SSA text or a TextGraph spells, loaded as a file would be.
std::unique_ptr<Model> modelOf(std::string_view text);
/// The rules of a file called rules.txt.
std::vector<Rule> rulesOf(std::string_view text);
/// The rules of a `ruleText`.
std::vector<Rule> ruleOf(std::string_view pattern, std::string_view replacement);

/// The statements of `graph` without types, comments and indentation: `%y = Relu(%x); return (%y)`.
std::string bodyOf(const Graph& graph);

/// `applyRules`, with `verify` after each splice.
RewriteReport applyVerified(Model& model, const std::vector<Rule>& rules, RewriteOptions options = {});
/// The `bodyOf` the main graph after `applyVerified`.
std::string rewritten(std::string_view model, const std::vector<Rule>& rules);
std::string rewritten(std::string_view model, std::string_view rules);
/// One `NearMiss::toString` after the other.
std::string explanationOf(const std::vector<NearMiss>& misses);
/// What `--explain` says about the rewrite.
std::string explained(std::string_view model, const std::vector<Rule>& rules);
std::string explained(std::string_view model, std::string_view rules);

/// The labels of the nodes of each match: `a b; c d`.
std::string matched(std::string_view model, std::string_view rules, const MatchOptions& options = {});

}  // namespace graphmatch
