#pragma once

#include <string_view>

#include "graphmatch/base/output.h"
#include "graphmatch/ir/tensor.h"

// NumPy's format for one array. Both directions throw Failure.
namespace graphmatch::npy {

bool recognises(std::string_view content);

/// It shares the bytes of `file`, unless they are big-endian.
Tensor read(const Bytes& file);

/// The dtype in which `write` stores a tensor of `dtype`: the narrowest that NumPy has for its numbers.
DType storedDtypeOf(DType dtype);

void write(const Tensor& tensor, Output& out);

}  // namespace graphmatch::npy
