#pragma once

#include <algorithm>
#include <span>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// Whether `node` is one of `ordered`, which are in topological order. It takes O(log N).
inline bool isAmongOrdered(const Node* node, std::span<Node* const> ordered) {
  const auto found = std::lower_bound(ordered.begin(), ordered.end(), node, precedes);
  return found != ordered.end() && *found == node;
}

}  // namespace graphmatch
