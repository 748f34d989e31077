#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "subgraph/bounds.h"

namespace graphmatch {

/// A `Cut` with its names resolved, in one graph.
struct Selection {
  ResolvedBounds bounds;     ///< It has only the graph if `region` is given.
  std::vector<Value*> cuts;  ///< The tensors that become inputs.
  Region region;             ///< Empty, or the members with their border.

  /// Other parts compute all that the members read, even from weights alone, and make all other assertions.
  bool isPart = false;
};

absl::StatusOr<Selection> select(const Model& model, const Cut& cut);

}  // namespace graphmatch
