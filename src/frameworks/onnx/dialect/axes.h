#pragma once

#include <span>

#include <absl/status/status.h>

#include "dialect/signature.h"
#include "graphmatch/ir/node.h"

// The arguments of a new call that name axes.
namespace graphmatch::onnx {

/// Throws Failure if an axis that `node` names is certain to be out of range. `results` are its inferred types.
void checkAxes(const Node& node, const Signature& signature, std::span<const Type> results);

/// Counts the axes of `draft` from the front, where the model's opset takes no others. It fails if the rank is unknown.
absl::Status countAxesFromFront(Node& draft);

}  // namespace graphmatch::onnx
