#pragma once

#include <string>

#include "graphmatch/ir/graph.h"

namespace graphmatch::onnx {

/// Bytes that are equal for two merged operators only if one function can serve both. The names of values and nodes
/// play no part.
std::string fingerprintOf(const Node& merged);

}  // namespace graphmatch::onnx
