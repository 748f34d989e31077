#include "match/sweep.h"

#include <algorithm>

#include "base/prefetch.h"
#include "base/status.h"
#include "match/miss_wording.h"

namespace graphmatch {
namespace {

constexpr uint64_t kEndless = uint64_t{1} << 62;  // Adding to it cannot overflow.
// A refused replacement was still built, so it counts towards the limit on steps.
constexpr uint64_t kStepsPerRefusal = 100;

// A node mostly lies in memory between its producers and its readers. Fetching those ahead saves a wait for each.
constexpr ptrdiff_t kNeighbourhood = 640;

}  // namespace

Sweep::Sweep(const RuleData& rule, const Graph& graph, GraphFacts& facts, const NodeMarks& claimed, MissLog* log,
             uint64_t maxSteps)
    : rule_(rule),
      graph_(graph),
      facts_(facts),
      log_(log),
      matcher_(rule, facts, {.claimed = &claimed}),
      conditions_(rule, facts),
      stepLimit_(std::min(maxSteps, kEndless) + limits::kMatchStepsPerNode * graph.size()) {
  if (log) explainer_.emplace(rule, facts, claimed, *log);
}

/// Every dead end may be a near miss, so nothing is ruled out early for an explanation.
absl::Status Sweep::run(const Receiver& receive) {
  Lookahead lookahead = matcher_.lookahead();
  // Most rules cannot fit in a given model, or no longer, which a large graph need not be walked to find out.
  const bool walkingIsCheaper = graph_.size() < graph_.model().opIdLimit();
  if (!explainer_ && !walkingIsCheaper && !lookahead.mayFitIn(graph_.model())) return absl::OkStatus();
  const std::vector<Node*> candidates = roots();
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (i + 1 < candidates.size()) prefetchBytes(candidates[i + 1], -kNeighbourhood, kNeighbourhood);
    Node* root = candidates[i];
    if (root->attached() && (explainer_ || lookahead.mayFitAt(*root))) GM_RETURN_IF_ERROR(visit(*root, receive));
  }
  if (explainer_) explainer_->explainMissingRoots(graph_);
  return absl::OkStatus();
}

std::vector<Node*> Sweep::roots() {
  std::vector<Node*> nodes;
  for (Node* node : graph_.nodes()) {
    if (!matcher_.isRoot(node->opId())) continue;
    const bool isOwn = node->id() >= firstOwnId_ && node->rule() == rule_.name;
    if (!isOwn) nodes.push_back(node);
  }
  return nodes;
}

/// Offers the fits at `root` until one is taken. If none is, it records why.
absl::Status Sweep::visit(Node& root, const Receiver& receive) {
  const bool isCounted = inRefusedMatch_.contains(&root);
  bool anyFit = false;
  std::optional<Miss> largestMiss;
  matcher_.start(root);
  while (matcher_.next(stepLimit_)) {
    anyFit = true;
    GM_ASSIGN_OR_RETURN(Outcome outcome, offerFit(root, receive));
    if (outcome.taken) return absl::OkStatus();
    if (!outcome.refusal) continue;
    const std::vector<Node*>& nodes = matcher_.match().nodes;
    if (outcome.refusal->refused && rule_.pattern.sinks.size() > 1) inRefusedMatch_.insert(nodes.begin(), nodes.end());
    // Alternatives are listed most specific first, so of two refusals that of the larger match says more.
    outcome.refusal->matchedCalls = nodes.size();
    if (!largestMiss || nodes.size() > largestMiss->matchedCalls) largestMiss = std::move(outcome.refusal);
  }
  if (matcher_.steps() > stepLimit_) {
    return overLimit("matching ", quote(rule_.name), " takes more than ", stepLimit_, " steps, at ",
                     quote(root.label()), "; make the pattern more specific");
  }
  if (!anyFit && explainer_) explainer_->explainRoot(root);
  if (!largestMiss || isCounted) return absl::OkStatus();
  if (largestMiss->refused) refused_.push_back(&root);
  if (log_) log_->add(*largestMiss);
  return absl::OkStatus();
}

/// Offers the matcher's fit to the receiver, unless the rule's conditions object.
absl::StatusOr<Sweep::Outcome> Sweep::offerFit(const Node& root, const Receiver& receive) {
  Match& match = matcher_.match();
  if (const std::optional<Objection> objection = conditions_.judge(match)) {
    if (!log_) return Outcome{.refusal = Miss{.refused = objection->refuses()}};
    return Outcome{.refusal = describeObjection(*objection, match, root, facts_)};
  }
  absl::StatusOr<Outcome> outcome = receive(match);
  if (outcome.ok() && outcome->refusal) matcher_.charge(kStepsPerRefusal);
  return outcome;
}

}  // namespace graphmatch
