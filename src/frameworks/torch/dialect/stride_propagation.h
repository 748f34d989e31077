#pragma once

#include <set>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"

namespace graphmatch::aten {

/// Follows a change of strides or of an offset downstream, in topological order, for as long as it changes those of
/// results. It edits nothing.
class StridePropagation {
 public:
  /// The nodes that `substitution` removes see no change.
  StridePropagation(GraphFacts& facts, const Substitution& substitution)
      : facts_(facts), operators_(facts.operators()), substitution_(substitution) {}

  /// Assumes that `value` has `type`, which differs from its recorded one at most in strides and offset.
  void assume(const Value& value, Type type);

  /// Returns the first node that may raise or compute something else under the assumptions. If there is none, it
  /// returns
  /// null and has added the types that change to `retypings`.
  const Node* follow(std::vector<Retyping>& retypings);

 private:
  /// What changes about an operand, from the least to the most. The stride of an axis of size 1 counts as the offset.
  enum class Change : uint8_t { Nothing, Offset, UnknownStrides, KnownStrides };

  struct Assumption {
    Type type;
    Change change;
  };

  const Type& typeOf(const Value& value) const;
  Change greatestChange(const Node& node) const;
  bool dependsOnChange(const Node& node);
  bool showsWhetherItCopies(const Node& node);
  void passThrough(const Node& node, std::vector<Retyping>& retypings);

  GraphFacts& facts_;
  Operators& operators_;
  const Substitution& substitution_;
  absl::node_hash_map<const Value*, Assumption> assumptions_;
  std::set<const Node*, decltype(&precedes)> pending_{precedes};
};

/// Whether `node` looks at the strides or the offset of its first operand, or at the storage behind it.
bool readsStrides(const Node& node, Operators& operators);

}  // namespace graphmatch::aten
