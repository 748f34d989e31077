#pragma once

#include <string_view>

#include "compute/kernels.h"

// TensorFlow's operators on the evaluator's kernels.
namespace graphmatch::compute::tensorflow {

/// Null for an operator that the evaluator does not know.
Kernel kernelFor(std::string_view op);

KernelRows layerKernels();
KernelRows controlKernels();

}  // namespace graphmatch::compute::tensorflow
