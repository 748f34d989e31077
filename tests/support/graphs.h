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

/// The model that SSA text or a TextGraph spells, loaded as a file would be.
std::unique_ptr<Model> modelOf(std::string_view text);
/// The rules of a file called rules.txt.
std::vector<Rule> rulesOf(std::string_view text);

/// The statements of `graph` without types, comments and indentation: `%y = Relu(%x); return (%y)`.
std::string bodyOf(const Graph& graph);

/// `applyRules`, with `verify` after each splice.
RewriteReport applyVerified(Model& model, const std::vector<Rule>& rules, RewriteOptions options = {});
/// The `bodyOf` the main graph after `applyVerified`.
std::string rewritten(std::string_view model, const std::vector<Rule>& rules);
std::string rewritten(std::string_view model, std::string_view rules);
/// What `--explain` says about the rewrite, one `NearMiss::toString` after the other.
std::string explained(std::string_view model, const std::vector<Rule>& rules);
std::string explained(std::string_view model, std::string_view rules);

/// The labels of the nodes of each match: `a b; c d`.
std::string matched(std::string_view model, std::string_view rules, const MatchOptions& options = {});

}  // namespace graphmatch
