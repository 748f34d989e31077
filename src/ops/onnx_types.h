#pragma once

#include <vector>

#include "graphmatch/ir/model.h"

// Type inference for ONNX operators. What it states is true of every run that succeeds; the rest stays unknown.
namespace graphmatch {

/// One type for each result of `node`, which may be a draft, from its attributes and its operands' types and constants.
std::vector<Type> inferOnnxResults(const Node& node);

/// Completes the types of all values of `model`. What a type already states is kept.
void inferOnnxTypes(Model& model);

}  // namespace graphmatch
