#pragma once

#include <vector>

#include "analysis/operators.h"

// A .tflite states the dtype and the rank of each tensor. Inference finds those of new calls, and relates the sizes
// that the file leaves open. It holds for every run in which no computed size is negative.
namespace graphmatch::tflite {

/// One type for each result of `node`, which may be a draft. Throws Failure if it cannot run.
std::vector<Type> inferTfliteResults(const Node& node, Operators& operators);

/// As `Semantics::refineTypes`. The open sizes of inputs are called `s0`, `s1` and so on.
SizeContents refineTfliteTypes(Model& model);

/// Whether `size` has a symbol that stands for what inference could not work out.
bool mentionsMadeUpSize(const Dim& size);

}  // namespace graphmatch::tflite
