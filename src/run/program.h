#pragma once

#include <span>
#include <vector>

#include "analysis/graph_facts.h"
#include "run/interpreter.h"

namespace graphmatch {

/// The nodes of `graph` that its `outputs` need, those that write to what they read included; and its assertions.
Program programForOutputs(const Graph& graph, std::vector<const Value*> outputs, GraphFacts& facts);

/// The same for any `values`, without the assertions and without what comes after the last of them.
Program programForValues(std::vector<const Value*> values, GraphFacts& facts);

/// The operands and results of `program` that none of its nodes computes, each once, in the order of their first use.
std::vector<const Value*> inputsOf(const Program& program);

}  // namespace graphmatch
