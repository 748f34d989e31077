#pragma once

#include <cstdint>

#include "frameworks/onnx/dialect/raised_call.h"

namespace graphmatch::onnx {

/// Applies to `call` each change that its operator has had after the opset `from`, up to the call's own. It throws
/// Failure if the call has no equal there.
void applyOpsetSteps(RaisedCall& call, int64_t from);

}  // namespace graphmatch::onnx
