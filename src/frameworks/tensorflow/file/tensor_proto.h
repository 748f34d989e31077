#pragma once

#include <optional>
#include <string_view>

#include "frameworks/tensorflow/file/wire.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::tensorflow {

/// A TensorShapeProto. It is absent for an unknown rank.
std::optional<Shape> readShape(std::string_view message);

/// Sizes that are not fixed become -1.
Rope encodeShape(const std::optional<Shape>& shape);

/// A TensorProto that lies in `file`. Strings have no storage. It is absent for a dtype of the kind Other.
std::optional<Tensor> readTensor(std::string_view message, const Bytes& file);

/// Its content is not read before the rope is written.
Rope encodeTensor(const Tensor& tensor);

}  // namespace graphmatch::tensorflow
