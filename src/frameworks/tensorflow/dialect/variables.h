#pragma once

#include <vector>

#include "graphmatch/ir/model.h"

// Turns the variables of a SavedModel into constants. The nodes that initialise, save and restore them stay.
namespace graphmatch::tensorflow {

struct Freezing {
  size_t frozen = 0;
  std::vector<const Value*> needed;  ///< The variables whose content is still read or written.
};

/// Puts a constant in the place of each read of a variable that nothing writes.
/// Without `withSavedFunctions`, what only `tf.saved_model.load` can call does not count.
Freezing freezeVariables(Model& model, bool withSavedFunctions = true);

}  // namespace graphmatch::tensorflow
