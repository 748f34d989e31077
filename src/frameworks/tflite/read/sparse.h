#pragma once

#include <memory>

#include "frameworks/tflite/file/source_file.h"

namespace graphmatch::tflite {

/// All elements of a tensor like `dense`, of which `values` has only those that the table `sparsity` lists. They are
/// worked out on each read, which fails if the table is wrong.
std::shared_ptr<const Storage> densified(const Tensor& dense, const Table& sparsity, const Bytes& values);

}  // namespace graphmatch::tflite
