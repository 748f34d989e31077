#pragma once

#include <cstddef>

#include <absl/status/statusor.h>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

class Verifier;

/// `Graph::rewrite`. A null pattern or generator is an error.
absl::StatusOr<size_t> rewriteWithGenerator(Graph& graph, const Graph* pattern, const Graph::Generator& generator,
                                            Verifier* verifier = nullptr);

}  // namespace graphmatch
