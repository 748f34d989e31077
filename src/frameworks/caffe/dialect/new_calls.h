#pragma once

#include "analysis/operators.h"
#include "dialect/substitution.h"

// What a layer that a rule makes must satisfy. Each check throws Failure.
namespace graphmatch::caffe {

/// Adds the params that `draft` leaves out and its weight tells.
void fillInParams(Node& draft);

/// Checks the enumerators and the blobs of `layer`.
void checkLayer(const Node& layer, Operators& operators);

/// A field that stock Caffe lacks may only be handed on, and only with the weights that it came with.
void checkUnknownArguments(const Substitution& substitution, Operators& operators);

}  // namespace graphmatch::caffe
