#pragma once

#include <vector>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// Returns `known[node]`. What is missing there, `compute` works out, for each node after the producers of its
/// operands. It does not recurse, since a graph may be a very long chain.
template <typename Map, typename Compute>
const typename Map::mapped_type& computeFromUpstream(const Node& node, Map& known, const Compute& compute) {
  for (std::vector<const Node*> pending = {&node}; !pending.empty();) {
    const Node* next = pending.back();
    if (known.contains(next)) {
      pending.pop_back();
      continue;
    }
    for (const Value* operand : next->operands()) {
      if (!known.contains(operand->producer())) pending.push_back(operand->producer());
    }
    if (pending.back() == next) known.emplace(next, compute(*next));
  }
  return known.at(&node);
}

}  // namespace graphmatch
