#pragma once

#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "diff/arguments.h"

namespace graphmatch {

/// Which node of one model stands for which of another. Such nodes are twins, and twin calls have the same operator.
class Pairing {
 public:
  using GraphPair = std::pair<const Graph*, const Graph*>;
  using ValuePair = std::pair<const Value*, const Value*>;

  enum class Clue : uint8_t {
    Structure,  ///< It finds the right twins in equal models, whatever their names.
    Names,      ///< It finds the unchanged nodes between many changes, where those have kept their names.
  };

  Pairing(Operators& first, Operators& second, Clue clue);

  /// The node or the value of the other model; or null.
  const Node* twinOf(const Node* node) const;
  const Value* twinOf(const Value* value) const;
  const Graph* twinOf(const Graph* graph) const;

  /// The main graphs first.
  const std::vector<GraphPair>& graphs() const { return graphs_; }

  std::vector<ArgumentPair> argumentsOf(const Node& first, const Node& second) const {
    return pairArgumentsOf(first, first_, second, second_);
  }

  /// The outer values that the nested graphs of two calls read in the same places.
  std::vector<ValuePair> capturesOf(const Node& first, const Node& second) const;

 private:
  using NodePair = std::pair<const Node*, const Node*>;

  void pairGraphs(const Graph& first, const Graph& second);
  void pairInputs(const Graph& first, const Graph& second);
  void pairByName(const Graph& first, const Graph& second);
  void pairWeights(const Graph& first, const Graph& second);
  void pairByOperands(const Graph& first, bool wantsEqualOperands);
  bool link(const Node* first, const Node* second);
  void spreadUpstream(std::vector<NodePair> pending);

  Operators& first_;
  Operators& second_;
  Clue clue_;
  absl::flat_hash_map<const Node*, const Node*> twins_;  // In both directions.
  std::vector<GraphPair> graphs_;
};

/// The inputs that the caller of `graph` passes by position: no weights, and no outer values that it captures.
std::vector<const Value*> passedInputsOf(const Graph& graph);

}  // namespace graphmatch
