#include "match/support.h"

#include <algorithm>

#include "base/status.h"
#include "match/acceptance.h"

namespace graphmatch {

Support::Support(const std::vector<Rule>& patterns, Operators& operators) : operators_(operators) {
  declareOperators(patterns, operators);
  for (const Rule& pattern : patterns) {
    const RuleData& data = pattern.data();
    if (!appliesTo(data, operators.model())) continue;
    if (data.isOperatorName) {
      names_.push_back(data.pattern.calls.data());
    } else {
      patterns_.push_back(&data);
    }
  }
}

OperatorTable::Fit Support::listingOf(const Node& call) {
  using Fit = OperatorTable::Fit;
  if (call.opId() >= listings_.size()) listings_.resize(operators_.model().opIdLimit());
  Fit& listing = listings_[call.opId()];
  if (listing != Fit::Unresolved) return listing;
  listing = Fit::No;
  for (const Pattern::Call* name : names_) {
    const Fit fit = OperatorTable::resolve(*name, operators_.dialect(), call.op());
    if (fit != Fit::No && listing != Fit::Yes) listing = fit;
  }
  return listing;
}

bool Support::isListed(const Node& call, GraphFacts& facts) {
  const OperatorTable::Fit listing = listingOf(call);
  if (listing != OperatorTable::Fit::InPlace) return listing == OperatorTable::Fit::Yes || statesConstant(call);
  return !call.operands().empty() && facts.writesHarmlessly(call) && keepsDtypeOutOfPlace(call);
}

Sweep::Outcome Support::judge(const Match& match) {
  for (const Value* inner : match.escapes) {
    const Pattern::Call& call = match.callOf(inner->producer());
    if (call.keep || match.nodes.size() == 1) continue;
    return {.refusal =
                refusal(call.where, inner->producer(), cat(quote(inner->name()), " is also used outside the pattern"))};
  }
  return {.taken = true};
}

absl::StatusOr<Coverage> Support::coverageOf(const Graph& graph, GraphFacts& facts) {
  Coverage coverage;
  for (const Node* node : graph.nodes()) {
    if (isListed(*node, facts)) coverage.alone.insert(node);
  }
  const NodeMarks noneClaimed;
  for (const RuleData* pattern : patterns_) {
    GM_RETURN_IF_ERROR(Sweep(*pattern, graph, facts, noneClaimed, nullptr).run([&](const Match& match) {
      Sweep::Outcome outcome = judge(match);
      if (outcome.taken && match.nodes.size() == 1) coverage.alone.insert(match.nodes[0]);
      if (outcome.taken && match.nodes.size() > 1) coverage.groups.push_back(match.nodes);
      return outcome;
    }));
  }
  const auto isAlone = [&](const Node* node) { return coverage.alone.contains(node); };
  std::erase_if(coverage.groups, [&](const std::vector<Node*>& group) { return std::ranges::all_of(group, isAlone); });
  for (const std::vector<Node*>& group : coverage.groups) {
    for (const Node* node : group) {
      if (!isAlone(node)) coverage.inGroups.insert(node);
    }
  }
  return coverage;
}

bool Support::hasAlone(Node& call, GraphFacts& facts) {
  if (listingOf(call) == OperatorTable::Fit::Yes || statesConstant(call)) return true;
  return std::ranges::any_of(patterns_, [&](const RuleData* pattern) {
    Matcher matcher(*pattern, facts, {});
    Conditions conditions(*pattern, facts);
    matcher.start(call);
    while (matcher.next(limits::kMatchSteps)) {
      if (matcher.match().nodes.size() == 1 && !conditions.judge(matcher.match())) return true;
    }
    return false;
  });
}

}  // namespace graphmatch
