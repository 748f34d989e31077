#pragma once

#include "analysis/dependencies.h"
#include "graphmatch/subgraph/region.h"

// What the caller of an extracted model must know, and cannot tell from the types of its inputs and outputs.
namespace graphmatch {

/// Before the cut: warns where a node that is not `kept` writes to an input before the region reads it, or to an output
/// before the rest of the model does. Two parts that meet at such a value would lose the write.
void warnOfLostWrites(const Region& region, const NodeSet& kept, GraphFacts& facts);

/// After the cut: warns if a new input is a size, or has unusual strides on which the results depend.
void warnOfDemands(const Value& input, GraphFacts& facts);

/// Warns if the nodes that stay use the model's state, and one that goes may update it.
void warnOfLostState(const Graph& graph, const NodeSet& kept, Operators& operators);

}  // namespace graphmatch
