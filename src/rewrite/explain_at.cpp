#include <algorithm>

#include "base/status.h"
#include "ir/lookup.h"
#include "match/miss_wording.h"
#include "rewrite/match_editor.h"

namespace graphmatch {
namespace {

/// The nodes at which a match with `node` could end: it, and those that follow it within `steps`, nearest first.
std::vector<Node*> nodesFrom(Node& node, size_t steps) {
  std::vector<Node*> nodes = {&node};
  NodeSet seen = {&node};
  for (size_t first = 0; steps > 0 && first < nodes.size(); --steps) {
    const size_t end = nodes.size();
    for (; first < end; ++first) {
      for (const Value* result : nodes[first]->results()) {
        for (const Use* use : result->uses()) {
          if (use->user()->isCall() && seen.insert(use->user()).second) nodes.push_back(use->user());
        }
      }
    }
  }
  return nodes;
}

/// The calls that share an operand with `node`. A pattern with several outputs may start from any of them.
std::vector<Node*> siblingsOf(const Node& node) {
  std::vector<Node*> siblings;
  for (const Value* operand : node.operands()) {
    for (const Use* use : operand->uses()) {
      if (use->user()->isCall() && use->user() != &node) siblings.push_back(use->user());
    }
  }
  return siblings;
}

class PlaceExplainer {
 public:
  PlaceExplainer(Node& node, const RewriteOptions& options, Operators& operators)
      : node_(node), facts_(node.graph(), operators), editor_(options, operators), maxSteps_(options.maxSteps) {}

  absl::StatusOr<NearMiss> explain(const RuleData& rule) {
    MissLog log(rule);
    const NodeMarks noneClaimed;
    Sweep sweep(rule, node_.graph(), facts_, noneClaimed, &log, maxSteps_);
    std::vector<Node*> roots = nodesFrom(node_, rule.pattern.calls.size() - 1);
    if (rule.pattern.sinks.size() > 1) std::ranges::copy(siblingsOf(node_), std::back_inserter(roots));
    std::erase_if(roots, [&](const Node* root) { return !sweep.isRoot(*root); });

    // Any root may have a match with the node. Failing that, one that fits with it says most, and then the nearest.
    std::optional<NearMiss> best;
    for (Node* root : roots) {
      log = MissLog(rule);
      matchedNodes_.clear();
      fitsWithNode_ = false;
      GM_RETURN_IF_ERROR(sweep.visit(*root, [&](const Match& match) { return judge(match); }));
      if (!matchedNodes_.empty()) return success(rule);
      if (!log.empty() && (!best || fitsWithNode_)) best = log.ranked()[0];
    }
    if (best) return *best;
    const Pattern::Call& last = rule.pattern.rootCall();
    return statement(rule,
                     cat("no ", last.describe(), " that the pattern could end in follows ", quote(node_.label())));
  }

  static NearMiss statement(const RuleData& rule, std::string cause) {
    return {.rule = rule.name,
            .file = rule.file->name,
            .line = rule.where.line,
            .column = rule.where.column,
            .cause = std::move(cause)};
  }

 private:
  absl::StatusOr<Sweep::Outcome> judge(const Match& match) {
    if (!match.contains(&node_)) return Sweep::Outcome();
    fitsWithNode_ = true;
    GM_ASSIGN_OR_RETURN(MatchEditor::Proposal proposal, editor_.propose(match, facts_));
    if (!proposal.splice) return Sweep::Outcome{.refusal = std::move(proposal.miss)};
    const absl::Status verdict = checkSplice(*std::move(proposal.splice), facts_);
    if (!verdict.ok())
      return Sweep::Outcome{.refusal = refusal(match.rule->where, match.nodes.back(), messageOf(verdict))};
    for (const Node* node : match.nodes) matchedNodes_.emplace_back(node->label());
    return Sweep::Outcome{.taken = true};
  }

  NearMiss success(const RuleData& rule) const {
    NearMiss match = statement(rule, cat("it matches ", join(matchedNodes_, ", ", printable)));
    match.verdict = NearMiss::Verdict::Matches;
    match.matchedCalls = matchedNodes_.size();
    match.nodes = matchedNodes_;
    return match;
  }

  Node& node_;
  GraphFacts facts_;
  MatchEditor editor_;
  uint64_t maxSteps_;
  std::vector<std::string> matchedNodes_;
  bool fitsWithNode_ = false;
};

}  // namespace

absl::StatusOr<Node*> findNode(const Model& model, std::string_view name) { return findCall(model, name); }

absl::StatusOr<std::vector<NearMiss>> explainAt(Node& node, const std::vector<Rule>& rules,
                                                const RewriteOptions& options) {
  if (!node.isCall() || !node.attached()) return invalid(quote(node.label()), " is no call of the model");
  const Model& model = node.graph().model();
  Operators operators(model);
  declareOperators(rules, operators);
  PlaceExplainer explainer(node, options, operators);
  std::vector<NearMiss> answers;
  std::vector<NearMiss> withoutPlace;
  for (const Rule& each : rules) {
    const RuleData& rule = each.data();
    if (!appliesTo(rule, model)) continue;
    if (OperatorTable(rule.pattern, model).anyAccepts(node.opId())) {
      GM_ASSIGN_OR_RETURN(answers.emplace_back(), explainer.explain(rule));
    } else {
      withoutPlace.push_back(PlaceExplainer::statement(rule, cat("the pattern has no ", printable(node.op()))));
    }
  }
  if (answers.empty() && withoutPlace.empty() && !rules.empty())
    withoutPlace.push_back(PlaceExplainer::statement(rules[0].data(), explainAbsence(rules[0].data(), model).cause));
  return answers.empty() ? withoutPlace : answers;
}

}  // namespace graphmatch
