#pragma once

#include "diff/pairing.h"
#include "graphmatch/diff/diff.h"

namespace graphmatch {

/// Adds to `diff` how its models differ in their versions, symbols, inputs, outputs and lists of functions.
void compareInterfaces(const Pairing& pairing, ModelDiff& diff);

/// Whether two inner values are known to differ in dtype, static sizes or quantisation.
bool typesDiffer(const Type& first, const Type& second);

}  // namespace graphmatch
