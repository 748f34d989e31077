#pragma once

#include <optional>

#include "graphmatch/ir/node.h"

namespace graphmatch::onnx {

/// The tensor that the attribute of an ONNX `Constant` node spells; nothing for a sparse one or a reference. A tensor
/// of strings has its shape but no data.
std::optional<Tensor> tensorOfConstant(const Node& node);

}  // namespace graphmatch::onnx
