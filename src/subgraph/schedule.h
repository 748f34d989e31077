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

/// Puts the calls of `graph` in that order.
void reorder(Graph& graph, const std::vector<Node*>& order);

}  // namespace graphmatch
