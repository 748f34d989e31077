#pragma once

#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/model.h"

// The variables of a SavedModel. What counts is what its signatures, its init op and its saved functions do with them.
// The nodes that initialise, save and restore them stay as they are.
namespace graphmatch::tensorflow {

/// The nodes of the main graph that its results or its init op need.
absl::flat_hash_set<const Node*> nodesInService(const Graph& graph);

struct Freezing {
  size_t frozen = 0;
  std::vector<const Value*> needed;  ///< The variables whose content is still read or written.
};

/// Puts a constant in the place of each read of a variable that nothing writes.
/// Without `withSavedFunctions`, what only `tf.saved_model.load` can call does not count.
Freezing freezeVariables(Model& model, bool withSavedFunctions = true);

}  // namespace graphmatch::tensorflow
