#pragma once

#include <cstdint>

#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// As `Semantics::raiseVersion`, for the default domain.
absl::Status raiseOpset(Model& model, int64_t opset);

}  // namespace graphmatch::onnx
