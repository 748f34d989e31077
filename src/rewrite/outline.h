#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/match/match.h"
#include "rewrite/splice.h"

namespace graphmatch {

/// Nodes of one graph that are to become one operator.
struct Outline {
  std::vector<Node*> members;   ///< In topological order.
  std::vector<Value*> inputs;   ///< The first operands. Any other outside value that a member reads follows them.
  std::vector<Value*> outputs;  ///< The first results. Any other member's result that is used outside follows them.
  std::string_view op;          ///< As the user wrote it. ONNX and PyTorch need a namespace: `graphmatch` by default.
  std::string_view name;        ///< Of the node; by default it is made from `op`.
  std::string_view rule;
  std::vector<Argument> parameters;  ///< Keyword arguments of the new operator. The body does not read them.
};

/// Drops repeated and inner values from the inputs and outputs, and appends the missing ones.
void completeInterface(Outline& outline);

/// Drafts the operator, with a copy of the members as its body. `outline` must be complete.
Splice draftOutline(const Outline& outline);

/// The literal arguments of the matched nodes, named `LABEL_ARGUMENT`, or by operator where there is no label.
std::vector<Argument> literalsAsParameters(const AnchorGraph& match);

/// Merges the nodes of a bare pattern's match into a call of `op`. An error says why not, and nothing has changed.
absl::StatusOr<Change> mergeMatch(const Match& match, std::string_view op, GraphFacts& facts);

}  // namespace graphmatch
