#pragma once

#include <absl/status/status.h>

#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// Puts a call that gives zeros in the place of an initializer or a Constant.
absl::Status replaceByZeros(Value& holder);

}  // namespace graphmatch::onnx
