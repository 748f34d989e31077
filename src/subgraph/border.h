#pragma once

#include <vector>

#include "analysis/dependencies.h"
#include "graphmatch/subgraph/region.h"
#include "rewrite/outline.h"

// What is just inside a region, and what crosses into it and out of it.
namespace graphmatch {

bool isUsedOutside(const Value& value, const NodeSet& members);

/// Whether `value` is a weight or a constant, as opposed to an activation.
inline bool isFixed(const Value& value) { return value.isWeight() || value.constant(); }

/// The uses of the members' results by the rest of the graph, other than by the region's own bookkeeping.
std::vector<const Use*> outsideUses(const Region& region);

/// Sorts the members. Drops repeated and inner values from the inputs and outputs, and appends the missing ones.
void completeBorder(Region& region);

/// Gives each region the assertions on its inner values, and the size arithmetic that leads only to those or to
/// members. Left outside, they would turn inner values into outputs. No node goes to two regions.
void absorbBookkeeping(std::vector<Region>& regions);

}  // namespace graphmatch
