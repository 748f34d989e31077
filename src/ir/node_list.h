#pragma once

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// An intrusive list of nodes that keeps the order keys of calls increasing.
class NodeList {
 public:
  Node* first() const { return first_; }
  Node* last() const { return last_; }
  size_t size() const { return size_; }

  /// Links `node` before `position`, or last if that is null.
  void insert(Node* node, Node* position);

  /// Unlinks `node`.
  void remove(Node* node);

 private:
  friend class ModelCloner;

  static void assignOrder(Node* node);
  static void relabelAround(Node* node, uint64_t anchor);

  Node* first_ = nullptr;
  Node* last_ = nullptr;
  size_t size_ = 0;
};

}  // namespace graphmatch
