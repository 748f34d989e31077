#pragma once

#include <span>

#include "frameworks/tflite/read/read_state.h"

namespace graphmatch::tflite {

/// Fills `graph` from its subgraph. For the body of a composite, `operands` are those of the composite. The file
/// must have passed `checkLimits`, which also rules out a subgraph that calls itself.
void readGraph(Graph& graph, ReadState& state, std::span<Value* const> operands = {});

}  // namespace graphmatch::tflite
