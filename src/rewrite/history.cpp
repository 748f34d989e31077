#include "rewrite/history.h"

#include <algorithm>

#include "base/status.h"
#include "match/find_matches.h"
#include "match/miss_wording.h"
#include "match/operator_table.h"

namespace graphmatch {
namespace {

bool hasRootIn(const Model& model, const RuleData& rule) {
  if (!appliesTo(rule, model)) return false;
  OperatorTable table(rule.pattern, model);
  for (const Graph* graph : model.graphs(false)) {
    for (const Node* node : graph->nodes()) {
      if (table.heads(rule.pattern.sinks[0], node->opId())) return true;
    }
  }
  return false;
}

}  // namespace

absl::StatusOr<History> History::begin(const Model& model, const std::vector<Rule>& rules,
                                       const MatchOptions& options) {
  History history(model);
  Operators operators(model);
  declareOperators(rules, operators);
  for (const Rule& rule : rules) {
    GM_ASSIGN_OR_RETURN(MatchResult found, listMatches({rule}, operators, options));
    history.starts_.push_back({&rule.data(), std::move(found.matches), hasRootIn(model, rule.data())});
  }
  return history;
}

void History::record(const RuleData& rule, std::span<const Node* const> removed) {
  applied_.insert(&rule);
  for (const Node* node : removed) removedBy_[node] = &rule;
}

/// The rule other than `rule` that took a node of `match`, unless `rule` got its root after all.
const RuleData* History::consumerOf(const AnchorGraph& match, const RuleData* rule) const {
  const RuleData* consumer = nullptr;
  for (const Node* node : match.nodes()) {
    const auto remover = removedBy_.find(node);
    if (remover == removedBy_.end()) continue;
    if (remover->second == rule) return nullptr;
    consumer = remover->second;
  }
  return consumer;
}

void History::explain(size_t index, MissLog& log) const {
  const Start& start = starts_[index];
  for (const AnchorGraph& match : start.matches) {
    const RuleData* consumer = consumerOf(match, start.rule);
    if (!consumer) continue;
    Miss miss = refusal(start.rule->where, match.nodes().back(),
                        cat("it was consumed by an earlier rule, ", printable(consumer->name)));
    miss.matchedCalls = match.nodes().size();
    log.add(miss);
  }
  if (applied_.contains(start.rule) || !log.empty() || start.hasRoot) return;
  // A rule set has rules for every dialect; the idle ones are worth a word only if none fits.
  const auto fits = [&](const Start& any) { return appliesTo(*any.rule, *model_); };
  if (fits(start) || std::none_of(starts_.begin(), starts_.end(), fits)) log.add(explainAbsence(*start.rule, *model_));
}

}  // namespace graphmatch
