#pragma once

#include <vector>

#include "graphmatch/ir/graph.h"
#include "pattern/pattern.h"
#include "pattern/scratch.h"

namespace graphmatch {

/// Adds the inputs, calls and outputs of `graph` to `pattern`, and returns the parts to give `findSinks`. `locations`
/// is empty or has one entry per node. Literals are copied to `literals`.
std::vector<int> addGraph(Pattern& pattern, const Graph& graph, const std::vector<Location>& locations,
                          Scratch& literals);

}  // namespace graphmatch
