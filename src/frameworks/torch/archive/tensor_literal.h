#pragma once

#include <string>

#include "codecs/json/document.h"
#include "graphmatch/ir/tensor.h"

// The tensors among a merged operator's params, for which PyTorch's JSON has no spelling.
namespace graphmatch::pt2 {

/// `{"dtype": "f32", "sizes": [2], "hex": "0000803f00000040"}`; a tensor without data has no `hex`.
std::string tensorLiteral(const Tensor& tensor);
Tensor readTensorLiteral(Json literal);

}  // namespace graphmatch::pt2
