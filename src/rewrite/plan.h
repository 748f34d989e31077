#pragma once

#include <vector>

#include <absl/status/status.h>

#include "ir/ordered_nodes.h"
#include "rewrite/splice.h"

// The stages between building a splice and committing it. None changes the graph.
namespace graphmatch {

/// A splice with what committing it would do.
struct Plan : Splice {
  absl::InlinedVector<Node*, 8> removed;  ///< The matched nodes that go, in topological order.
  Node* position = nullptr;               ///< The drafts go before it; it may be the return node.
  std::vector<Node*> moved;               ///< Nodes before `position` that must go behind the drafts, in order.
  std::vector<Retyping> retypings;
  std::vector<Value*> awaited;  ///< Inner values that go. What waits for them then waits for the first replacement.

  Substitution substitution() const { return {olds, replacements, drafts, removed, wordings, awaited, matched}; }
  bool removes(const Node* node) const { return isAmongOrdered(node, removed); }
  bool moves(const Node* node) const { return isAmongOrdered(node, moved); }
};

/// Gives each replacement the type of the value that it replaces, or says how they conflict.
absl::Status reconcileTypes(const Plan& plan, Operators& operators);

/// Fails if the plan, whose rule does not speak of quantisation, would change how quantised values are computed.
absl::Status checkRuleForFloats(const Plan& plan, Operators& operators);

/// Asks the dialect whether the replacements may stand for the old values, and sets `retypings`.
absl::Status checkSubstitution(Plan& plan, GraphFacts& facts);

/// Lets the replacements wait for all that the removed nodes did, and sets `awaited`. It may add drafts.
absl::Status inheritWaits(Plan& plan, GraphFacts& facts);

/// Sets `position` and `moved`, or describes the cycle. It costs the outside uses, and in the rare case that one of
/// them precedes an input, the nodes between the two.
absl::Status choosePosition(Plan& plan);

/// Fails if the placed plan would take a read, a write or a random draw past another that it depends on, or would add
/// or drop a write that something can see.
absl::Status checkOrder(const Plan& plan, GraphFacts& facts);

/// Fails if the plan would change which values share storage, where a write could show that.
absl::Status checkAliases(const Plan& plan, GraphFacts& facts);

}  // namespace graphmatch
