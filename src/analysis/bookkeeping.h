#pragma once

#include <span>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/model.h"

// The assertions and the size arithmetic that an exporter puts beside the nodes that a user means.
namespace graphmatch {

using NodeSet = absl::flat_hash_set<const Node*>;

/// Whether `value` is an int, a float or a bool, as opposed to a tensor.
bool isNumber(const Value* value);

/// Whether `node` only asserts something, or only computes numbers such as sizes, as its dialect tells.
bool isBookkeeping(const Node& node);

/// The bookkeeping that follows from `members`, and that only they and other such bookkeeping read. It has none of
/// `taken`.
NodeSet findServants(const NodeSet& members, const NodeSet& taken = {});

/// Moves to `members`, which are and stay in topological order, those `servants` that would otherwise turn an inner
/// value into an output, beside `outputs`.
void absorbServants(std::vector<Node*>& members, std::span<Value* const> outputs, NodeSet& servants);

}  // namespace graphmatch
