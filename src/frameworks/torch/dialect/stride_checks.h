#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"

// What depends on how ATen tensors lie in memory. `view`, for one, raises on strides that it cannot reinterpret.
namespace graphmatch::aten {

/// The types that keep the recorded strides true once `substitution` is made, for the replacements and for what derives
/// from them. It fails if a node may then raise or compute something else.
absl::StatusOr<std::vector<Retyping>> followStrides(const Substitution& substitution, GraphFacts& facts);

/// A node downstream that may raise, or compute something else, if `value` lay differently in memory; or null.
const Node* findStrideDependent(const Value& value, GraphFacts& facts);

}  // namespace graphmatch::aten
