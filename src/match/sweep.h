#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/status/status.h>

#include "graphmatch/base/limits.h"
#include "match/conditions.h"
#include "match/explainer.h"
#include "match/matcher.h"

namespace graphmatch {

/// One pass of one rule over one graph. It visits the possible roots in topological order, and offers each match
/// that passes the rule's conditions. The receiver may edit the graph before it returns.
class Sweep {
 public:
  /// What the receiver did with a match. Unless it was taken, the search goes on at the same root.
  struct Outcome {
    bool taken = false;
    std::optional<Miss> refusal;
  };
  using Receiver = std::function<absl::StatusOr<Outcome>(const Match&)>;

  /// Nodes that are `claimed` are in no match; the receiver may add to them. Near misses go to `log` unless it is null.
  Sweep(const RuleData& rule, const Graph& graph, GraphFacts& facts, const NodeMarks& claimed, MissLog* log,
        uint64_t maxSteps = limits::kMatchSteps);

  /// Passes over roots that this rule made, unless it says `repeat`. Only nodes from `firstId` on count as made.
  void skipOwnNodesFrom(size_t firstId) { firstOwnId_ = rule_.repeat ? SIZE_MAX : firstId; }

  /// Fails with the receiver's error, or when the matcher runs out of steps.
  absl::Status run(const Receiver& receive);

  /// The same for one root, whose operator must be one that the pattern ends in.
  absl::Status visit(Node& root, const Receiver& receive);
  bool isRoot(const Node& node) { return matcher_.isRoot(node.opId()); }

  /// A root for each place at which the pattern matched but was not used.
  const std::vector<const Node*>& refused() const { return refused_; }
  uint64_t steps() const { return matcher_.steps(); }

 private:
  std::vector<Node*> roots();
  absl::StatusOr<Outcome> offerFit(const Node& root, const Receiver& receive);

  const RuleData& rule_;
  const Graph& graph_;
  GraphFacts& facts_;
  MissLog* log_;
  Matcher matcher_;
  Conditions conditions_;
  std::optional<Explainer> explainer_;
  uint64_t stepLimit_;
  size_t firstOwnId_ = SIZE_MAX;
  std::vector<const Node*> refused_;
  absl::flat_hash_set<const Node*> inRefusedMatch_;  // With several sinks, each of them leads to the same place.
};

}  // namespace graphmatch
