#pragma once

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// Disjoint sets of nodes. At first each is alone.
class NodeSets {
 public:
  /// The node that stands for the set of `node`.
  const Node* find(const Node* node) {
    for (auto link = parents_.find(node); link != parents_.end() && link->second != node; link = parents_.find(node)) {
      link->second = parents_.at(link->second);
      node = link->second;
    }
    return node;
  }

  void unite(const Node* a, const Node* b) {
    const Node* root = find(b);
    parents_[root] = root;
    parents_[find(a)] = root;
  }

  /// Whether `node` was ever passed to `unite`.
  bool contains(const Node* node) const { return parents_.contains(node); }

 private:
  absl::flat_hash_map<const Node*, const Node*> parents_;
};

}  // namespace graphmatch
