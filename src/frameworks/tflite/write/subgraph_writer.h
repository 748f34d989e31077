#pragma once

#include <vector>

#include "frameworks/tflite/write/write_state.h"

namespace graphmatch::tflite {

/// A subgraph, with the indices of the tensors that it takes and gives.
struct WrittenSubgraph {
  Record record;
  std::vector<int64_t> inputs;
  std::vector<int64_t> outputs;
};

/// The graphs nested in `graph` are added to `state`. Throws Failure.
WrittenSubgraph writeSubgraph(const Graph& graph, WriteState& state, int depth = 0);

}  // namespace graphmatch::tflite
