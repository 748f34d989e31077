#pragma once

#include <vector>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

/// The values that the caller of `graph` gets: no updates of weights, and nothing that only has to stay.
std::vector<Value*> resultsOfGraph(const Graph& graph);

}  // namespace graphmatch
