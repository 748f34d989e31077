#pragma once

#include <algorithm>
#include <vector>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// A set of nodes of one model, with a bit for each id.
class NodeMarks {
 public:
  bool contains(const Node* node) const { return node->id() < bits_.size() && bits_[node->id()]; }

  void insert(const Node* node) {
    if (node->id() >= bits_.size()) bits_.resize(std::max<size_t>(node->id() + 1, 2 * bits_.size()));
    bits_[node->id()] = true;
  }

  /// `node` must be in the set.
  void erase(const Node* node) { bits_[node->id()] = false; }

 private:
  std::vector<bool> bits_;
};

}  // namespace graphmatch
