#pragma once

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/graph.h"

namespace graphmatch::tflite {

/// The results of calls in `graph` that a kernel may compute only once, or before the first run: sizes, and what
/// follows from those and from constants. A composite hands its body new memory for the outputs on each run, so as an
/// output such a value would be garbage.
absl::flat_hash_set<const Value*> findEarlyValues(const Graph& graph);

}  // namespace graphmatch::tflite
