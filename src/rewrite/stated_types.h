#pragma once

#include <absl/status/status.h>

#include "graphmatch/ir/model.h"

// The types of values that become inputs or outputs of a model.
namespace graphmatch {

/// Gives `value` what a user says of its type. It fails if that contradicts what is known.
absl::Status addToType(Value& value, const Type& stated);

/// Gives each output of the main graph that lacks a rank the type that follows from the inputs, if one does.
void inferOpenOutputs(Model& model);

}  // namespace graphmatch
