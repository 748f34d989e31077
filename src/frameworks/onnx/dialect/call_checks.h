#pragma once

#include <span>

#include <absl/status/status.h>

#include "graphmatch/ir/node.h"

// What a new call of a built-in operator must be like in order to run. The calls of a file are taken as they are.
namespace graphmatch::onnx {

/// Fails if `node`, whose results are inferred to be `results`, is certain not to run.
absl::Status checkNewCall(const Node& node, std::span<const Type> results);

}  // namespace graphmatch::onnx
