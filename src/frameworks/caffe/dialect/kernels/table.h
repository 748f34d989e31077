#pragma once

#include <string_view>

#include "compute/call.h"

namespace graphmatch::compute::caffe {

/// Null for a layer that is not evaluated.
Kernel kernelFor(std::string_view op);

/// The parts of that table. These kernels may give f64, and never write in place.
KernelRows elementwiseKernels();
KernelRows layerKernels();
KernelRows moveKernels();

/// What `geometry.h` reads the params of `call` through.
inline auto numbersOf(Call& call) {
  return [&call](std::string_view name) { return call.integers(name); };
}

}  // namespace graphmatch::compute::caffe
