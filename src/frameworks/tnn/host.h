#pragma once

#include <absl/status/status.h>

#include "graphmatch/formats/net.h"
#include "graphmatch/ir/graph.h"

// The networks of host converters.
namespace graphmatch::tnn {

/// `Graph::fromInterpreted`.
absl::Status fromHost(Graph& graph, const NetStructure* structure, const NetResource* resource);

/// `Graph::toInterpreted`.
absl::Status toHost(const Graph& graph, NetStructure* structure, NetResource* resource);

}  // namespace graphmatch::tnn
