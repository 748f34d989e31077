#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "graphmatch/subgraph/plugin.h"
#include "pattern/scratch.h"

// From nodes to what a plugin reads, and from what it writes to arguments.
namespace graphmatch {

OpInfo describeForPlugin(const Node& node, GraphFacts& facts);

/// The params and constants of `op` as keyword arguments, which point into `op` and `scratch`.
absl::StatusOr<std::vector<Argument>> argumentsFrom(const ParserOp& op, Scratch& scratch);

}  // namespace graphmatch
