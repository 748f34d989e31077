#pragma once

#include <string_view>

#include "compute/call.h"

// ONNX's operators on the evaluator's kernels. One kernel serves all opsets of its operator.
namespace graphmatch::compute::onnx {

/// Null for an operator that the evaluator does not know.
Kernel kernelFor(std::string_view op);

KernelRows elementwiseKernels();
KernelRows reductionKernels();
KernelRows shapeKernels();
KernelRows indexingKernels();
KernelRows windowKernels();
KernelRows layerKernels();
KernelRows attentionKernels();
KernelRows recurrentKernels();
KernelRows resizingKernels();
KernelRows detectionKernels();
KernelRows quantisationKernels();
KernelRows signalKernels();
KernelRows sequenceKernels();
KernelRows controlKernels();

}  // namespace graphmatch::compute::onnx
