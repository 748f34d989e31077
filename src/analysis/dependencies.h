#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/bookkeeping.h"
#include "analysis/graph_facts.h"

namespace graphmatch {

/// What must run before each call of one graph. Any order that respects it computes the same.
class Dependencies {
 public:
  /// Why one node precedes another, from the closest tie to the loosest.
  enum class Tie : uint8_t {
    Operand,
    Write,     ///< It writes to storage that the other then reads or writes.
    Read,      ///< It reads storage that the other then overwrites.
    Sequence,  ///< Both draw random numbers, or act on the world.
  };

  /// O(N).
  Dependencies(const Graph& graph, GraphFacts& facts)
      : Dependencies(graph, facts, graph.firstNode(), graph.lastNode()) {}

  /// With only those ties other than by operands that join two calls from `first` to `last`. It costs those calls.
  Dependencies(const Graph& graph, GraphFacts& facts, const Node* first, const Node* last);

  /// Whether any call follows another that gives it no operand.
  bool hasHiddenTies() const { return !hidden_.empty(); }

  /// Calls `visit` on each node, placeholders included, that `node` follows directly by a tie up to `loosest`.
  template <typename Visit>
  void forEachBefore(const Node& node, Tie loosest, const Visit& visit) const {
    for (const Value* operand : node.operands()) visit(operand->producer());
    forEachHiddenBefore(node, loosest, visit);
  }

  /// The same without the ties by operands.
  template <typename Visit>
  void forEachHiddenBefore(const Node& node, Tie loosest, const Visit& visit) const {
    const auto found = hidden_.find(&node);
    if (found == hidden_.end()) return;
    for (const Edge& edge : found->second) {
      if (edge.tie <= loosest) visit(edge.from);
    }
  }

  /// `seeds` with all that they follow, or all that follows them, by ties up to `loosest`.
  NodeSet ancestors(NodeSet seeds, Tie loosest) const;
  NodeSet descendants(NodeSet seeds, Tie loosest) const;

 private:
  struct Edge {
    const Node* from;
    Tie tie;
  };

  const Graph& graph_;
  absl::flat_hash_map<const Node*, std::vector<Edge>> hidden_;
};

}  // namespace graphmatch
