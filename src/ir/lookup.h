#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"

// Finds the one thing that a user means by a name. The main graph goes before the others, and merged operators' bodies
// are not searched. An error suggests the nearest name, or says that several things have this one. Each is O(N).
namespace graphmatch {

/// By its name, or for a weight by its key. Where layers rewrite a tensor in place under one name, it is the last.
absl::StatusOr<Value*> findValue(const Model& model, std::string_view name);
absl::StatusOr<Value*> findValueIn(const Graph& graph, std::string_view name);

/// By its own name, or else by that of a result.
absl::StatusOr<Node*> findCall(const Model& model, std::string_view name);

/// Calls `visit` on the inputs of `graph`, and then on the results of its calls.
template <typename Visit>
void forEachValue(const Graph& graph, const Visit& visit) {
  for (Value* input : graph.inputs()) visit(*input);
  for (const Node* node : graph.nodes()) {
    for (Value* result : node->results()) visit(*result);
  }
}

}  // namespace graphmatch
