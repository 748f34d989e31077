#include "base/status.h"
#include "graphmatch/rewrite/rewrite.h"
#include "match/find_matches.h"
#include "match/misspellings.h"
#include "rewrite/replacement_builder.h"

namespace graphmatch {
namespace {

std::optional<Miss> objectionToRewrite(const Match& match, GraphFacts& facts) {
  if (!match.rule->replacement) return std::nullopt;
  Location faultAt = match.rule->where;
  absl::StatusOr<Splice> splice = buildReplacement(match, facts, faultAt);
  if (!splice.ok()) return refusal(faultAt, match.nodes.back(), messageOf(splice.status()));
  const absl::Status verdict = checkSplice(*std::move(splice), facts);
  if (verdict.ok()) return std::nullopt;
  return refusal(match.rule->where, match.nodes.back(), messageOf(verdict));
}

}  // namespace

absl::StatusOr<MatchResult> findRewrites(Model& model, const std::vector<Rule>& rules, const MatchOptions& options) {
  Operators operators(model);
  declareOperators(rules, operators);
  warnOfMisspellings(rules, operators);
  return listMatches(rules, operators, options, objectionToRewrite);
}

}  // namespace graphmatch
