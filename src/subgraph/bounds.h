#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/dependencies.h"
#include "analysis/model_facts.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// What one name of a Bounds stands for in one graph.
struct Bound {
  struct Hit {
    Node* node;    ///< A call, or the placeholder of an input.
    Value* value;  ///< Null if the node itself was named.
  };

  std::string_view name;
  bool isSeveral = false;  ///< Whether it is a glob or a shared name. Its inner results are then no outputs.
  std::vector<Hit> hits;
};

struct ResolvedBounds {
  Graph* graph = nullptr;
  std::vector<Bound> starts;
  std::vector<Bound> ends;
};

/// For each of `places`, the region to merge, with its whole border. It costs the calls from the first start to the
/// last end, however large the graph is. Fails if a bound is on no path from a start to an end.
absl::StatusOr<std::vector<Region>> regionsToMerge(const std::vector<ResolvedBounds>& places, ModelFacts& facts);

/// The region whose members are the calls among `onPath`. Its inputs and outputs are only those of the bounds. Fails if
/// a bound has no node among `onPath`.
absl::StatusOr<Region> regionOnPaths(const ResolvedBounds& bounds, const NodeSet& onPath,
                                     const Dependencies& dependencies);

NodeSet nodesOf(const std::vector<Bound>& bounds);

}  // namespace graphmatch
