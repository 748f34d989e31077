#pragma once

#include <vector>

#include "backend/survey.h"

namespace graphmatch {

/// Calls of one graph that can run together, once all earlier stages have.
struct Stage {
  bool isSupported = false;
  std::vector<Node*> calls;  ///< In topological order.
};

struct Stages {
  std::vector<Stage> inOrder;

  /// The calls that are in none of them: supported constants and dequantised weights, which go wherever they are read.
  NodeSet repeatable;

  /// The calls of `stage` with the repeatable ones that they read, in topological order.
  std::vector<Node*> membersOf(const Stage& stage) const;
};

/// Sorts the calls of `graph` into the fewest stages. Each supported one can be merged, and has at least `minNodes`
/// calls. O(N log N). Throws Failure.
Stages findStages(const Graph& graph, Survey& survey, size_t minNodes);

}  // namespace graphmatch
