#pragma once

#include "frameworks/torch/read/graph_reader.h"

namespace graphmatch::pt2 {

/// Reads the main graph, with the role, weight or example that the signature gives each input and output.
void readMainGraph(ReadState& state);

}  // namespace graphmatch::pt2
