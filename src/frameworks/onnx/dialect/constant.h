#pragma once

#include <optional>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// The tensor that the attribute of an ONNX `Constant` node spells; nothing for a sparse one or a reference. A tensor
/// of strings has its shape but no data.
std::optional<Tensor> onnxConstantOf(const Node& node);

}  // namespace graphmatch
