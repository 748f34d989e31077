#pragma once

#include <cstdint>

#include "graphmatch/ir/type.h"

namespace graphmatch {

/// The dtype that a code of ONNX's `TensorProto.DataType` names; Unknown for any other number.
DType dtypeOfOnnx(int64_t code);

/// The inverse; 0 for a dtype that ONNX lacks.
int64_t onnxCodeOf(DType dtype);

}  // namespace graphmatch
