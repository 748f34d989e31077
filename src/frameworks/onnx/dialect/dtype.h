#pragma once

#include <cstdint>

#include "graphmatch/ir/type.h"

namespace graphmatch::onnx {

/// The dtype that a code of ONNX's `TensorProto.DataType` names; Unknown for any other number.
DType dtypeOfCode(int64_t code);

/// The inverse; 0 for a dtype that ONNX lacks.
int64_t codeOfDtype(DType dtype);

}  // namespace graphmatch::onnx
