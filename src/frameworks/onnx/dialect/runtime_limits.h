#pragma once

#include "graphmatch/ir/node.h"

// What ONNX Runtime demands of a model beyond the standard.
namespace graphmatch::onnx {

/// Whether `node` may find the inputs and outputs of its graphs by name, as BeamSearch does. ONNX's own control flow
/// goes by position.
bool bindsGraphsByName(const Node& node);

/// Warns if ONNX Runtime may not run the body of the operator `merged` as a local function, although it runs the same
/// nodes in a graph.
void warnIfUnfitAsFunction(const Node& merged);

}  // namespace graphmatch::onnx
