#pragma once

#include <string_view>

#include "compute/kernels.h"

// TFLite's operators on the evaluator's kernels.
namespace graphmatch::compute::tflite {

/// Null for an operator that the evaluator does not know.
Kernel kernelFor(std::string_view op);

KernelRows elementwiseKernels();
KernelRows layerKernels();
KernelRows moveKernels();

/// `x` after the fused activation of `call`, in `dtype`.
Array activated(Call& call, const Array& x, DType dtype);

}  // namespace graphmatch::compute::tflite
