#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/dependencies.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// What one name of a Bounds stands for in one graph.
struct Bound {
  struct Hit {
    Node* node;    ///< A call, or the placeholder of an input.
    Value* value;  ///< Null if the node itself was named.
  };

  std::string_view name;
  bool isSeveral = false;  ///< Then only those of its results that are read outside, or not at all, are outputs.
  std::vector<Hit> hits;
};

struct ResolvedBounds {
  Graph* graph;
  std::vector<Bound> starts;
  std::vector<Bound> ends;
};

/// The names in the main graph, or else in each nested graph that has them all. An error suggests the nearest name.
absl::StatusOr<std::vector<ResolvedBounds>> resolveBounds(const Model& model, std::span<const std::string> starts,
                                                          std::span<const std::string> ends);

/// The nodes that follow a start, if there is any, and that an end follows by ties up to `loosest`. The inputs and
/// outputs are only those of the bounds. Fails if a bound is on no such path.
absl::StatusOr<Region> regionWithin(const ResolvedBounds& bounds, const Dependencies& dependencies,
                                    Dependencies::Tie loosest);

/// The same, given the nodes on those paths.
absl::StatusOr<Region> regionOnPaths(const ResolvedBounds& bounds, const NodeSet& onPath,
                                     const Dependencies& dependencies);

NodeSet nodesOf(const std::vector<Bound>& bounds);

}  // namespace graphmatch
