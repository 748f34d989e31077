#pragma once

#include <string>

#include "compute/array.h"
#include "graphmatch/ir/tensor.h"

// Between the tensors that a model stores and arrays.
namespace graphmatch::compute {

/// The elements of `tensor` in new cells, with its strides. It fails if the tensor has no data.
Array arrayOf(const Tensor& tensor);

/// All elements of the storage of `tensor`, as a vector.
Array storageOf(const Tensor& tensor);

/// Where the elements of `tensor` lie in its storage.
Array layoutOf(const Tensor& tensor);

/// A row-major tensor with the elements of `array`.
Tensor tensorOf(const Array& array);

/// The elements as a file holds them, in row-major order.
std::string bytesOf(const Array& array);

/// The bits of each element, read as another dtype of the same width.
Array reinterpret(const Array& array, DType dtype);

/// Whether both have data, and the same type and bytes. Little of either stays in memory.
bool haveSameContent(const Tensor& a, const Tensor& b);

/// Element `index` of `data`.
Cell loadCell(DType dtype, const char* data, int64_t index);

}  // namespace graphmatch::compute
