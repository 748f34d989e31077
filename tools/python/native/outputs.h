#pragma once

#include <vector>

#include "graphmatch/ir/graph.h"

// Python sees only the outputs that a caller gets. The others update state, or keep a call alive, and stay as they are.
namespace gm::python {

std::vector<graphmatch::Value*> resultsOf(const graphmatch::Graph& graph);

/// Throws Failure, and has then changed nothing.
void setResults(graphmatch::Graph& graph, const std::vector<graphmatch::Value*>& values);

}  // namespace gm::python
