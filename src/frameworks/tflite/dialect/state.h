#pragma once

#include "graphmatch/ir/model.h"

// What the entry points of a model share: resource variables, and the subgraphs that CALL_ONCE runs to set them up.
namespace graphmatch::tflite {

/// Puts a weight in the place of each read of a variable that is only ever assigned a constant, by CALL_ONCE. Returns
/// the number of such variables.
size_t freezeVariables(Model& model);

/// Erases the functions that the main graph does not need.
void dropOtherEntryPoints(Model& model);

}  // namespace graphmatch::tflite
