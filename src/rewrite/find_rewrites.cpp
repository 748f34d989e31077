#include <string>

#include <absl/container/flat_hash_map.h>

#include "base/log.h"
#include "base/status.h"
#include "graphmatch/rewrite/rewrite.h"
#include "match/find_matches.h"
#include "match/misspellings.h"
#include "rewrite/outline.h"
#include "rewrite/replacement_builder.h"

namespace graphmatch {
namespace {

std::optional<Miss> objectionToRewrite(const Match& match, GraphFacts& facts) {
  Location faultAt = match.rule->where;
  absl::StatusOr<Splice> splice = buildReplacement(match, facts, faultAt);
  if (!splice.ok()) return refusal(faultAt, match.nodes.back(), messageOf(splice.status()));
  const absl::Status verdict = checkSplice(*std::move(splice), facts);
  if (verdict.ok()) return std::nullopt;
  return refusal(match.rule->where, match.nodes.back(), messageOf(verdict));
}

/// The matches of bare patterns that are listed, although a rewrite would refuse to merge them.
class Unmergeable {
 public:
  void check(const Match& match, GraphFacts& facts) {
    absl::StatusOr<Splice> merging = draftMerge(match, "merged", facts);
    const absl::Status verdict = merging.ok() ? checkSplice(*std::move(merging), facts) : merging.status();
    if (verdict.ok()) return;
    Refusals& refusals = byRule_[match.rule];
    if (refusals.count == 0) refusals.first = cat(printable(match.nodes.back()->label()), ": ", messageOf(verdict));
    ++refusals.count;
  }

  void report(const RuleData& rule) const {
    const auto found = byRule_.find(&rule);
    if (found == byRule_.end()) return;
    logAt(LogLevel::Info, printable(rule.name), ": ", found->second.count,
          " of the matches could not be merged, as at ", found->second.first);
  }

 private:
  struct Refusals {
    size_t count = 0;
    std::string first;
  };

  absl::flat_hash_map<const RuleData*, Refusals> byRule_;
};

}  // namespace

absl::StatusOr<MatchResult> findRewrites(Model& model, const std::vector<Rule>& rules, const MatchOptions& options) {
  Operators operators(model);
  declareOperators(rules, operators);
  warnOfMisspellings(rules, operators);
  Unmergeable unmergeable;
  const auto object = [&](const Match& match, GraphFacts& facts) -> std::optional<Miss> {
    if (match.rule->replacement) return objectionToRewrite(match, facts);
    if (Logger::instance().enabled(LogLevel::Info)) unmergeable.check(match, facts);
    return std::nullopt;
  };
  GM_ASSIGN_OR_RETURN(MatchResult result, listMatches(rules, operators, options, object));
  for (const Rule& rule : rules) unmergeable.report(rule.data());
  return result;
}

}  // namespace graphmatch
