#pragma once

#include <vector>

#include "analysis/operators.h"

// Attributes give the dtype of every value. Shapes are inferred for the common operators. Where that says less, what a
// node states in `_output_shapes` counts.
namespace graphmatch::tensorflow {

/// One type for each result of the new call `node`. Throws Failure if it cannot run, or cannot be written.
std::vector<Type> inferNewResults(const Node& node, Operators& operators);

/// Gives the values of a model that has just been read their types. Sizes that are not fixed stay unknown.
void inferTypes(Model& model);

/// As `Semantics::refineTypes`.
SizeContents refineTensorflowTypes(Model& model);

}  // namespace graphmatch::tensorflow
