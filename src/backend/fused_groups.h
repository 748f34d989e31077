#pragma once

#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "match/support.h"

namespace graphmatch {

/// The calls that a back end has only together, and which must therefore be in one region.
struct FusedGroups {
  std::vector<std::vector<Node*>> groups;  ///< Each in topological order. They do not overlap.
  absl::flat_hash_map<const Node*, size_t> indexOf;

  /// All calls of the graph, in an order in which nothing follows a part of a group before all of it has run.
  std::vector<Node*> order;

  /// Empty for a call that is in none.
  std::span<Node* const> groupOf(const Node* call) const;
};

using NodePairTest = absl::FunctionRef<bool(const Node*, const Node*)>;

/// Joins the groups of `coverage` that overlap, without their `repeatable` calls. It leaves out a group that something
/// else would have to interrupt, or of which two calls cannot share a region.
FusedGroups findFusedGroups(const Graph& graph, const Coverage& coverage, const NodeSet& repeatable,
                            NodePairTest canShareRegion, GraphFacts& facts);

}  // namespace graphmatch
