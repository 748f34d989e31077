#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/bookkeeping.h"
#include "graphmatch/match/match.h"
#include "rewrite/splice.h"

// The one way in which nodes become an operator, whether a pattern, a plugin or their names picked them.
namespace graphmatch {

/// Nodes of one graph that are to become one operator.
struct Outline {
  std::vector<Node*> members;   ///< In topological order.
  std::vector<Value*> inputs;   ///< The first operands. Any other outside value that a member reads follows them.
  std::vector<Value*> outputs;  ///< The first results. Any other member's result that is used outside follows them.
  std::string_view op;          ///< As the user wrote it. Where it needs a namespace, that is `graphmatch`.
  std::string_view name;        ///< Of the node; by default it is made from `op`.
  std::string_view rule;
  std::vector<Argument> parameters;  ///< Keyword arguments of the new operator. The body does not read them.

  /// Outside values that are no operands, with the content that the body states for each.
  absl::flat_hash_map<const Value*, const Tensor*> constants;
};

/// The results that `node` does not leave out.
std::vector<Value*> presentResults(const Node& node);

/// Moves to the end those of `inputs` that `members` only wait for, as a call has them.
void putWaitsLast(std::vector<Value*>& inputs, const std::vector<Node*>& members);

/// Drops repeated and inner values from the inputs and outputs, and appends the missing ones. If nothing reads the
/// members, the last one's results are the outputs.
void completeInterface(Outline& outline);

/// The complete outline of a match, without `op` and `rule`. Its bookkeeping joins it, unless that is `taken`. The
/// parameters are the nodes' literals, named `LABEL_ARGUMENT`, or by operator where there is no label.
Outline outlineOf(const AnchorGraph& match, const NodeSet& taken = {});

/// The name that the operator takes over from `members`, where a node's name keys its weights; or nothing.
std::string_view inheritedName(const std::vector<Node*>& members);

/// Fails if graphs would nest too deeply once `members` are in a body, and the nodes of `alsoMerged` are too.
absl::Status checkDepth(const std::vector<Node*>& members, const NodeSet& alsoMerged = {});

/// Fails unless `outline` passes `checkDepth` and its dialect's `checkRegion`.
absl::Status checkOutline(const Outline& outline, GraphFacts& facts);

/// The splice that replaces the members by the operator, with a copy of them as its body. `outline` must be complete
/// and checked.
Splice draftOutline(const Outline& outline);

/// The same for the nodes of a bare pattern's match and a call of `op`, unless they cannot be one.
absl::StatusOr<Splice> draftMerge(const Match& match, std::string_view op, GraphFacts& facts);

}  // namespace graphmatch
