#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// Outputs of regions that are known better than the model records them.
using ResultTypes = absl::flat_hash_map<const Value*, Type>;

struct MergeRequest {
  std::vector<Region> regions;
  std::string_view op;
  std::string_view rule;
  Layout layout = Layout::Nchw;
  ResultTypes types;
};

/// `mergeRegions`, with what a plugin adds.
absl::StatusOr<std::vector<Node*>> merge(MergeRequest request);

}  // namespace graphmatch
