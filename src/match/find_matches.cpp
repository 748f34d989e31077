#include "match/find_matches.h"

#include <deque>

#include "base/status.h"
#include "match/miss_wording.h"
#include "match/misspellings.h"
#include "match/seen_matches.h"
#include "match/sweep.h"

namespace graphmatch {
namespace {

void claim(const Match& match, NodeMarks& claimed) {
  for (size_t call = 0; call < match.calls.size(); ++call) {
    const Node* node = match.calls[call];
    if (node && (!match.rule->pattern.calls[call].keep || node == match.nodes.back())) claimed.insert(node);
  }
}

}  // namespace

absl::StatusOr<MatchResult> findMatches(const Model& model, const std::vector<Rule>& rules,
                                        const MatchOptions& options) {
  Operators operators(model);
  declareOperators(rules, operators);
  warnOfMisspellings(rules, operators);
  return listMatches(rules, operators, options);
}

absl::StatusOr<MatchResult> listMatches(const std::vector<Rule>& rules, Operators& operators,
                                        const MatchOptions& options, const Objector& object) {
  const Model& model = operators.model();
  const std::vector<Graph*> graphs = model.graphs(false);
  std::deque<GraphFacts> facts;
  for (const Graph* graph : graphs) facts.emplace_back(*graph, operators);
  NodeMarks claimed;
  MatchResult result;
  absl::flat_hash_set<const Node*> refused;
  for (const Rule& rule : rules) {
    const size_t before = result.matches.size();
    MissLog log(rule.data());
    SeenMatches seen;
    const auto collect = [&](const Match& match, GraphFacts& graphFacts) {
      std::optional<Miss> objection = object ? object(match, graphFacts) : std::nullopt;
      if (objection) return Sweep::Outcome{.refusal = std::move(objection)};
      if (!options.overlapping || seen.insert(match)) result.matches.emplace_back(match);
      if (!options.overlapping) claim(match, claimed);
      return Sweep::Outcome{.taken = !options.overlapping};
    };
    for (size_t i = 0; i < graphs.size() && appliesTo(rule.data(), model); ++i) {
      Sweep sweep(rule.data(), *graphs[i], facts[i], claimed, options.explain ? &log : nullptr, options.maxSteps);
      GM_RETURN_IF_ERROR(sweep.run([&](const Match& match) { return collect(match, facts[i]); }));
      refused.insert(sweep.refused().begin(), sweep.refused().end());
    }
    if (options.explain && result.matches.size() == before && log.empty()) log.add(explainAbsence(rule.data(), model));
    for (NearMiss& miss : log.ranked()) result.nearMisses.push_back(std::move(miss));
  }
  result.refused =
      std::count_if(refused.begin(), refused.end(), [&](const Node* root) { return !claimed.contains(root); });
  return result;
}

}  // namespace graphmatch
