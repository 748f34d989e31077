#pragma once

#include "frameworks/tensorflow/read/graph_reader.h"

namespace graphmatch::tensorflow {

/// Turns the variables of a SavedModel into weights, with their content from its checkpoint. One that is stored in
/// parts, or is no tensor of numbers, stays a call.
void readVariables(ReadState& state, const GraphReader& reader);

}  // namespace graphmatch::tensorflow
