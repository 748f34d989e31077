#pragma once

#include <vector>

#include "analysis/operators.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::caffe {

/// The first argument of `layer` for which `signature` has no parameter, such as a field of a fork; or null. It may
/// change anything about the layer, its sizes included.
const Argument* findUnknownArgument(const Node& layer, const Signature& signature);

/// A type for each result of `layer`. It throws Failure if the layer is certain not to run.
std::vector<Type> typesOfResults(const Node& layer, Operators& operators);

/// Gives the results of `layer` the shapes that follow from its operands, where any do.
void refineResults(const Node& layer, Operators& operators);

}  // namespace graphmatch::caffe
