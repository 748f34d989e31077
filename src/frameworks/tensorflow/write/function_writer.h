#pragma once

#include <string>
#include <vector>

#include "frameworks/tensorflow/write/graph_writer.h"

// The library of a GraphDef. All of it throws Failure.
namespace graphmatch::tensorflow {

/// The name of the function that does the work of `merged`. Operators that do the same share one, and the others get
/// a number after their name.
std::string functionOfMerged(const Node& merged, WriteState& state);

std::string nameOfMergedOutput(size_t port);
std::vector<std::string> outputNamesOf(const Graph& function);

/// Call it after the main graph is written.
Rope encodeLibrary(WriteState& state);

}  // namespace graphmatch::tensorflow
