#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// Copies nodes, with their nested graphs, into a graph of the same model or of another. Within one model a copy
/// keeps its source bytes and its origin.
class Cloner {
 public:
  explicit Cloner(Graph& target) : target_(target) {}

  /// Makes copies read `to` where the originals read `from`.
  void map(const Value* from, Value* to) { values_[from] = to; }

  /// What stands for `value` in the target, or null.
  Value* operator[](const Value* value) const;

  /// A draft like `node`, whose operands must all be mapped. Its results are mapped in turn.
  Node* draft(const Node& node);

  /// The arguments of `node` with mapped values. They are valid as long as the cloner.
  std::vector<Argument> argumentsOf(const Node& node);

  /// Describes a value of the target that is like `value`.
  ValueSpec specOf(const Value& value) const;

 private:
  bool isOwn(const Graph& graph) const { return &graph.model() == &target_.model(); }
  Term copy(const Term& term);
  Graph& copy(const Graph& graph);

  Graph& target_;
  absl::flat_hash_map<const Value*, Value*> values_;
  std::deque<std::vector<Term>> lists_;
};

}  // namespace graphmatch
