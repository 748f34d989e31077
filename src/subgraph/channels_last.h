#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "subgraph/merge.h"

namespace graphmatch {

/// The activations on the border of `region` that have four axes. Fails if a rank is unknown, or may change.
absl::StatusOr<absl::flat_hash_set<const Value*>> findImages(const Region& region, const ResultTypes& types,
                                                             GraphFacts& facts);

/// Puts a transpose to channels last and its inverse on each of `images`, and moves the border between the two. The
/// members must be one run of their graph, and stay one. The outside readers of an output get a new value.
void transposeBorder(Region& region, const absl::flat_hash_set<const Value*>& images, std::string_view rule,
                     GraphFacts& facts);

}  // namespace graphmatch
