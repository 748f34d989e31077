#pragma once

#include <string_view>

#include "frameworks/onnx/file/source_file.h"

namespace graphmatch::onnx {

/// The tensor of a Tensor message. It always has a new storage, whose bytes are fetched or decoded on demand.
Tensor readTensor(std::string_view message, const SourceFile& file);

/// The same for a SparseTensor message, as the dense tensor that it stands for.
Tensor readSparseTensor(std::string_view message, const SourceFile& file);

/// The name in either message.
std::string_view tensorName(std::string_view message);
std::string_view sparseTensorName(std::string_view message);

}  // namespace graphmatch::onnx
