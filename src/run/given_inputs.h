#pragma once

#include <vector>

#include "run/interpreter.h"
#include "run/symbol_values.h"

namespace graphmatch {

/// Pairs the tensors of `RunOptions::inputs` with the inputs of `graph`, and takes the values of symbols from them.
/// Throws Failure for one that the graph does not take.
Bindings bindGivenInputs(const Graph& graph, const std::vector<NamedTensor>& given, SymbolValues& symbols);

}  // namespace graphmatch
