#pragma once

#include <span>
#include <vector>

#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// Some files do not tell the calls of one module apart. This cuts each of `modules` into its calls, and appends those
/// to `calls`: where data has left the module and returns, another call begins. The modules are of one graph, and only
/// their members are set.
void splitIntoCalls(std::span<const Region> modules, std::vector<Region>& calls);

}  // namespace graphmatch
