#pragma once

#include <vector>

#include "analysis/nesting.h"
#include "base/status.h"

namespace graphmatch {

/// Calls `edit` on each of `graphs`, which lists owners first, from the innermost out. Before a graph's turn, the
/// operands of its nodes are fitted to what became of their nested graphs. That also happens after an error.
template <typename Edit>
absl::Status editInsideOut(const std::vector<Graph*>& graphs, Edit edit) {
  absl::Status status;
  for (auto graph = graphs.rbegin(); graph != graphs.rend(); ++graph) {
    if (status.ok()) status = edit(**graph);
    Node* owner = (*graph)->owner();
    // The graphs of one owner are listed together.
    const bool lastOfOwner = graph + 1 != graphs.rend() && graph[1]->owner() != owner;
    if (owner && lastOfOwner && owner->edited()) settleSharedOperands(*owner);
  }
  // The outermost of them may itself be nested.
  for (Node* owner = graphs[0]->owner(); owner && owner->edited(); owner = owner->graph().owner())
    settleSharedOperands(*owner);
  return status;
}

}  // namespace graphmatch
