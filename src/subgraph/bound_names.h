#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "base/string_map.h"
#include "subgraph/bounds.h"

namespace graphmatch {

/// Finds what the names of starts and ends stand for. It reads the model once, and later only the nodes that merges
/// have added since, so that each of many regions costs no more than its own names.
class BoundNames {
 public:
  /// `wanted` are all names that `resolve` will be asked for. Their text must outlive this object.
  BoundNames(const Model& model, std::span<const std::string_view> wanted);

  /// The names in the main graph, or else in each nested graph that has them all. A name that a graph has is no glob
  /// there, and a node's name goes before a tensor's. An error suggests the nearest name.
  absl::StatusOr<std::vector<ResolvedBounds>> resolve(std::span<const std::string> starts,
                                                      std::span<const std::string> ends);

 private:
  struct NamedHit {
    std::string_view name;
    Bound::Hit hit;
  };
  using BoundByGraph = absl::flat_hash_map<Graph*, Bound>;

  void add(Node& node);
  void addNewNodes();
  bool isSearched(const Node& node) const;
  BoundByGraph lookUp(std::string_view name) const;
  absl::Status explainAbsence(std::string_view name) const;

  const Model& model_;
  absl::flat_hash_map<const Graph*, size_t> graphPositions_;  // Of all but the bodies of merged operators.
  ViewMap<std::vector<NamedHit>> candidates_;                 // By a wanted name, up to its first wildcard.
  std::set<size_t> prefixLengths_;                            // Of the wanted globs.
  size_t nodesRead_;
};

/// `BoundNames::resolve` for one region.
absl::StatusOr<std::vector<ResolvedBounds>> resolveBounds(const Model& model, std::span<const std::string> starts,
                                                          std::span<const std::string> ends);

}  // namespace graphmatch
