#pragma once

#include "dialect/semantics.h"

namespace graphmatch::onnx {

/// ONNX's operator sets, in any domain.
const Semantics& semantics();

}  // namespace graphmatch::onnx
