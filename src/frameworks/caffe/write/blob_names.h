#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/caffe/write/steps.h"

namespace graphmatch::caffe {

using BlobNames = absl::flat_hash_map<const Value*, std::string>;

/// Decides which steps work in place, and names their bottoms and tops. It adds the helpers that make Caffe's outputs,
/// which are the blobs that nothing reads, those of `graph`. `taken` holds the names that are not for new blobs. It
/// throws Failure.
BlobNames nameBlobs(const Graph& graph, std::vector<Step>& steps, const ViewSet& taken);

}  // namespace graphmatch::caffe
