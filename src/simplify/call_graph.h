#pragma once

#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"

namespace graphmatch {

/// Which functions call which, among all that some graphs lead to. It describes the model as it was when it was made.
class CallGraph {
 public:
  /// It reads `roots` and those functions once each, with their nested graphs.
  CallGraph(std::span<const Graph* const> roots, Operators& operators);

  /// Whether `function` may lead back to itself, so that inlining it would never end.
  bool isRecursive(const Graph& function) const;

  /// How many nodes are copied when all calls in `root` are inlined, and then the calls in those copies. It can be far
  /// beyond any integer.
  double nodesCopiedInto(const Graph& root) const { return vertices_[indices_.at(&root)].copiedNodes; }

 private:
  struct Vertex {
    const Graph* graph;
    size_t ownNodes = 0;
    std::vector<size_t> callees;  ///< One for each call that is inlined.
    bool isRecursive = false;
    double copiedNodes = 0;
  };

  size_t indexOf(const Graph& graph);
  std::vector<size_t> read(size_t vertex, Operators& operators);

  std::vector<Vertex> vertices_;
  absl::flat_hash_map<const Graph*, size_t> indices_;
};

}  // namespace graphmatch
