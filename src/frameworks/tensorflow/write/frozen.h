#pragma once

#include <algorithm>
#include <memory>

#include "graphmatch/ir/model.h"

namespace graphmatch::tensorflow {

/// A copy of a SavedModel that can be written as a GraphDef: with constants for its variables, and with only what its
/// results need. It fails if they need a state.
std::unique_ptr<Model> frozenCopyOf(const Model& model);

}  // namespace graphmatch::tensorflow
