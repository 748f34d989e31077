#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/bookkeeping.h"
#include "analysis/graph_facts.h"
#include "match/operator_table.h"
#include "match/sweep.h"

namespace graphmatch {

/// The calls of one graph that a back end runs, leaving aside what their nested graphs hold.
struct Coverage {
  NodeSet alone;
  NodeSet inGroups;  ///< Those that it runs only as part of a pattern.

  /// The matches of patterns that cover `inGroups`, each in topological order. They may overlap.
  std::vector<std::vector<Node*>> groups;

  bool has(const Node* node) const { return alone.contains(node) || inGroups.contains(node); }
};

/// Tells which calls of a model a back end has, by the patterns of `parseSupported`. The arguments must outlive it.
class Support {
 public:
  Support(const std::vector<Rule>& patterns, Operators& operators);

  /// It fails only if the matcher runs out of steps.
  absl::StatusOr<Coverage> coverageOf(const Graph& graph, GraphFacts& facts);

  /// Whether the back end runs `call` by itself. It may be a draft.
  bool hasAlone(Node& call, GraphFacts& facts);

  /// Whether the list names the operator of `call`, or the form of it that does not work in place.
  OperatorTable::Fit listingOf(const Node& call);

  /// The patterns for the model's dialect that are more than a name.
  const std::vector<const RuleData*>& patterns() const { return patterns_; }

  /// Takes a match of one of those, unless something else reads an inner value: a fused kernel does not give that.
  static Sweep::Outcome judge(const Match& match);

 private:
  bool isListed(const Node& call, GraphFacts& facts);

  Operators& operators_;
  std::vector<const Pattern::Call*> names_;
  std::vector<const RuleData*> patterns_;
  std::vector<OperatorTable::Fit> listings_;  // By `Node::opId`.
};

}  // namespace graphmatch
