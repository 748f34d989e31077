#include "match/explainer.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"
#include "match/miss_wording.h"

namespace graphmatch {
namespace {

constexpr uint64_t kStepsPerExplanation = 100'000;
// A value that is used more widely is no sign that one of its users was meant as the pattern's last node.
constexpr size_t kMostUsesBeforeMissingRoot = 8;

/// The argument of the root that has the most of the pattern behind it; or kNone if all are literals and inputs.
int mainPartOf(const Pattern& pattern) {
  int main = Pattern::kNone;
  for (const Pattern::Call::Argument& argument : pattern.rootCall().arguments) {
    const Pattern::Part& part = pattern.parts[argument.part];
    const bool isVariable = part.kind == Pattern::Part::Kind::Variable;
    const int defining = isVariable ? pattern.variables[part.index].definition : argument.part;
    if (defining == Pattern::kNone || pattern.parts[defining].kind == Pattern::Part::Kind::Literal) continue;
    main = std::max(main, defining);  // Parts are numbered from the inputs on.
  }
  return main;
}

}  // namespace

Explainer::Explainer(const RuleData& rule, GraphFacts& facts, const NodeMarks& claimed, MissLog& log)
    : rule_(rule),
      facts_(facts),
      claimed_(claimed),
      log_(log),
      matcher_(rule, facts, {.testsLast = true, .onDeadEnd = [this](const DeadEnd& end) { keepIfFurthest(end); }}) {}

void Explainer::explainRoot(Node& root) {
  const bool isSiblingInAMatch = claimed_.contains(&root) && rule_.pattern.sinks.size() > 1;
  if (isSiblingInAMatch) return;
  matcher_.start(root);
  if (!search()) {
    if (furthest_) log_.add(*furthest_);
    return;
  }
  // It fits, so a claim stood in the way.
  const std::vector<Node*>& nodes = matcher_.match().nodes;
  const auto claimed =
      std::find_if(nodes.begin(), nodes.end(), [&](const Node* node) { return claimed_.contains(node); });
  const Node& culprit = claimed == nodes.end() ? root : **claimed;
  Miss miss = refusal(rule_.where, &root, cat(quote(culprit.label()), " belongs to an earlier match"));
  miss.matchedCalls = nodes.size();
  log_.add(miss);
}

void Explainer::explainMissingRoots(const Graph& graph) {
  const int part = mainPartOf(rule_.pattern);
  if (part == Pattern::kNone) return;
  for (const Node* node : graph.nodes()) {
    if (matcher_.isRoot(node->opId()) || claimed_.contains(node)) continue;
    for (Value* operand : node->operands()) {
      if (!fitsUpTo(*operand, part)) continue;
      Miss miss = operatorMiss(rule_.pattern.rootCall(), *node);
      miss.matchedCalls = matcher_.match().nodes.size();
      log_.add(miss);
      break;
    }
  }
}

/// Whether `part` fits at `value`, and no root reads that.
bool Explainer::fitsUpTo(Value& value, int part) {
  if (value.role() != Role::Result || value.useCount() > kMostUsesBeforeMissingRoot) return false;
  const auto feedsRoot = [&](const Use* use) { return matcher_.isRoot(use->user()->opId()); };
  if (std::any_of(value.uses().begin(), value.uses().end(), feedsRoot)) return false;
  matcher_.startAt(part, value);
  return search() && !matcher_.match().nodes.empty();
}

bool Explainer::search() {
  furthest_.reset();
  return matcher_.next(matcher_.steps() + kStepsPerExplanation);
}

void Explainer::keepIfFurthest(const DeadEnd& end) {
  const Trail::Mark bound = end.trail.mark();
  const Progress progress(bound.calls, bound.variables + end.tests);
  if (furthest_ && progress <= furthestProgress_) return;
  furthestProgress_ = progress;
  furthest_ = describeDeadEnd(end, facts_);
  furthest_->matchedCalls = bound.calls;
}

}  // namespace graphmatch
