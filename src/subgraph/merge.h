#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analysis/model_facts.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch {

/// Outputs of regions that are known better than the model records them.
using ResultTypes = absl::flat_hash_map<const Value*, Type>;

struct MergeRequest {
  std::vector<Region> regions;
  std::string_view op;  ///< It has passed `checkOperatorName`.
  std::string_view rule;
  Layout layout = Layout::Nchw;
  ResultTypes types;
};

/// `mergeRegions`, with what a plugin adds. It keeps `facts` true, so that they can serve the next merge too.
absl::StatusOr<std::vector<Node*>> merge(MergeRequest request, ModelFacts& facts);

}  // namespace graphmatch
