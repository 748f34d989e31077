#pragma once

#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/model.h"

// What the signatures, the init op and the saved functions of a SavedModel do with its variables.
namespace graphmatch::tensorflow {

/// The nodes of the main graph that its results or its init op need.
absl::flat_hash_set<const Node*> nodesInService(const Graph& graph);

struct VariableUses {
  /// The uses that always read one content, each with a variable that has it.
  std::vector<std::pair<Use*, const Value*>> constantReads;
  /// The variables that may be written, or that are read in some other way.
  absl::flat_hash_set<const Value*> stillNeeded;
};

/// Without `withSavedFunctions`, what only `tf.saved_model.load` can call does not count.
VariableUses traceVariables(Model& model, bool withSavedFunctions);

}  // namespace graphmatch::tensorflow
