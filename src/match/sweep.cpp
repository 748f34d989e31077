#include "match/sweep.h"

#include <algorithm>

#include "base/status.h"

namespace graphmatch {
namespace {

constexpr uint64_t kEndless = uint64_t{1} << 62;  // Adding to it cannot overflow.
constexpr uint64_t kStepsPerExplanation = 100'000;
// Building a replacement only to refuse it takes time and memory too.
constexpr uint64_t kStepsPerRefusal = 100;

}  // namespace

Sweep::Sweep(const RuleData& rule, const Graph& graph, GraphFacts& facts, const Matcher::Claimed& claimed, MissLog* log,
             uint64_t maxSteps)
    : rule_(rule),
      graph_(graph),
      facts_(facts),
      claimed_(claimed),
      log_(log),
      matcher_(rule, graph.model(), facts, claimed),
      stepLimit_(std::min(maxSteps, kEndless) + limits::kMatchStepsPerNode * graph.size()) {}

std::vector<Node*> Sweep::roots() {
  std::vector<Node*> nodes;
  // Most rules have no root in a given model, or none left, which a large graph need not be walked to find out.
  const Model& model = graph_.model();
  bool possible = graph_.size() < model.opIdLimit();
  for (uint32_t opId = 0; !possible && opId < model.opIdLimit(); ++opId)
    possible = model.mayHaveOp(opId) && matcher_.isRoot(opId);
  for (Node* node = possible ? graph_.firstNode() : nullptr; node; node = node->next()) {
    const bool isOwn = node->id() >= firstOwnId_ && node->rule() == rule_.name;
    if (!isOwn && matcher_.isRoot(node->opId())) nodes.push_back(node);
  }
  return nodes;
}

absl::Status Sweep::run(const Receiver& receive) {
  for (Node* root : roots()) {
    if (root->attached()) GM_RETURN_IF_ERROR(visit(*root, receive));
  }
  if (log_) explainOtherRoots();
  return absl::OkStatus();
}

absl::Status Sweep::visit(Node& root, const Receiver& receive) {
  std::optional<Miss> refusal;
  bool offered = false;
  const bool isCounted = inRefusedMatch_.contains(&root);
  for (matcher_.start(root, false); matcher_.next(stepLimit_);) {
    std::optional<Miss> objection = judge(root);
    if (!objection) {
      GM_ASSIGN_OR_RETURN(Outcome outcome, receive(matcher_.match()));
      if (outcome.taken) return absl::OkStatus();
      if (outcome.refusal) matcher_.charge(kStepsPerRefusal);
      objection = std::move(outcome.refusal);
      offered = true;
    }
    // Alternatives are listed most specific first, so of two objections the one to the larger match says more.
    if (objection) objection->matchedCalls = matcher_.match().nodes.size();
    if (objection && objection->refused && rule_.pattern.sinks.size() > 1) {
      inRefusedMatch_.insert(matcher_.match().nodes.begin(), matcher_.match().nodes.end());
    }
    if (objection && (!refusal || objection->matchedCalls > refusal->matchedCalls)) refusal = std::move(objection);
  }
  if (matcher_.steps() > stepLimit_) {
    return overLimit("matching ", quote(rule_.name), " takes more than ", stepLimit_, " steps, at ",
                     quote(root.label()), "; make the pattern more specific");
  }
  if (refusal && isCounted) return absl::OkStatus();
  if (refusal && refusal->refused) refused_.push_back(&root);
  if (log_ && refusal) log_->add(*refusal);
  if (log_ && !refusal && !offered) explain(root);
  return absl::OkStatus();
}

void Sweep::explain(Node& root) {
  const auto isClaimed = [&](const Node* node) { return node->id() < claimed_.size() && claimed_[node->id()]; };
  if (isClaimed(&root) && rule_.pattern.sinks.size() > 1) return;  // It is one of the siblings of a match.
  const uint64_t before = matcher_.steps();
  matcher_.start(root, true);
  if (matcher_.next(before + kStepsPerExplanation)) {
    const std::vector<Node*>& nodes = matcher_.match().nodes;
    const auto taken = std::find_if(nodes.begin(), nodes.end(), isClaimed);
    Miss miss = refusal(rule_.where, &root,
                        cat(quote((taken == nodes.end() ? &root : *taken)->label()), " belongs to an earlier match"));
    miss.matchedCalls = nodes.size();
    log_->add(miss);
  } else if (matcher_.furthestMiss()) {
    log_->add(*matcher_.furthestMiss());
  }
  stepLimit_ += matcher_.steps() - before;
}

// A place whose last operator differs has no root to start from, so look for the rest of the pattern on its own.
void Sweep::explainOtherRoots() {
  for (const Node* node : graph_.nodes()) {
    if (matcher_.isRoot(node->opId()) || (node->id() < claimed_.size() && claimed_[node->id()])) continue;
    for (Value* operand : node->operands()) {
      if (operand->role() != Role::Result) continue;
      if (!matcher_.startUpstream(*operand)) return;
      const auto feedsRoot = [&](const Use* use) { return matcher_.isRoot(use->user()->opId()); };
      if (!matcher_.next(matcher_.steps() + kStepsPerExplanation) || matcher_.match().nodes.empty()) continue;
      if (operand->useCount() > 8 || std::any_of(operand->uses().begin(), operand->uses().end(), feedsRoot)) continue;
      Miss miss = operatorMiss(rule_.pattern.calls[rule_.pattern.sinks[0].calls[0]], *node);
      miss.matchedCalls = matcher_.match().nodes.size();
      log_->add(miss);
      break;
    }
  }
}

}  // namespace graphmatch
