#pragma once

#include <vector>

#include "dialect/sizes_in_graphs.h"
#include "graphmatch/ir/model.h"

// Type inference for ONNX operators. What it states is true of every run that succeeds, given that the declared types
// of the inputs are, and that no symbolic size in a Reshape is 0. The rest stays unknown.
namespace graphmatch::onnx {

/// One type for each result of `node`, which may be a draft, from its attributes and its operands' types and constants.
std::vector<Type> inferResults(const Node& node);

/// Completes the types of all values of `model`. A stated type stands, with a warning if the inputs contradict it.
/// Outside the main graph's interface, a size that follows from the inputs and fits the stated one is preferred, such
/// as a symbolic batch to a 1. A size that cannot be inferred gets a new symbol, which shows where the same size
/// recurs.
void inferTypes(Model& model);

/// As `Semantics::refineTypes`.
SizeContents refineTypes(Model& model);

/// Whether `size` has a symbol that stands for what inference, ours or that of ONNX's tools, could not work out.
bool mentionsMadeUpSymbol(std::string_view size);

/// The results whose types a file must state, because inference would not find them behind the model's new nodes.
std::vector<const Value*> findUninferableValues(const Model& model);

}  // namespace graphmatch::onnx
