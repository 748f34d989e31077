#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// An order of the calls of `graph` that computes the same, and in which each of `regions` is one run. It stays as near
/// to the present order as it can. If there is none, the error gives the cycle. O(N log N).
absl::StatusOr<std::vector<Node*>> scheduleAsUnits(const Graph& graph, const std::vector<Region*>& regions,
                                                   GraphFacts& facts);

/// Calls of one graph that are to follow one another in this order, right before `position`.
struct Reordering {
  std::vector<Node*> calls;
  Node* position = nullptr;  ///< Null for the end of the graph.
};

/// What gives their graph the order of `scheduleAsUnits`. It costs at most the calls from the first member of `regions`
/// to the last. There must be a region.
absl::StatusOr<Reordering> planReordering(const std::vector<Region*>& regions, GraphFacts& facts);

void reorder(Graph& graph, const Reordering& reordering);

}  // namespace graphmatch
