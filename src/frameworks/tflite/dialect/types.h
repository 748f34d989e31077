#pragma once

#include <vector>

#include <absl/container/flat_hash_set.h>

#include "analysis/operators.h"

// A .tflite states the dtype and the rank of each tensor. Inference finds those of new calls, and relates the sizes
// that the file leaves open. It holds for every run in which no computed size is negative.
namespace graphmatch::tflite {

/// One type for each result of `node`, which may be a draft. Throws Failure if it cannot run.
std::vector<Type> inferTfliteResults(const Node& node, Operators& operators);

using ValueSet = absl::flat_hash_set<const Value*>;

/// As `Semantics::refineTypes`. The open sizes of inputs are called `s0`, `s1` and so on. Old converters could not
/// leave a size open, and wrote 1. So the sizes of the `doubted` values count only where no run can change them.
SizeContents refineTfliteTypes(Model& model, ValueSet doubted = {});

}  // namespace graphmatch::tflite
