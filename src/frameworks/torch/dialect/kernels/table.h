#pragma once

#include <string_view>

#include "compute/call.h"

// ATen's operators on the evaluator's kernels. A row names each overload that it serves, without `aten.` and
// `.default`. Its kernel computes out of place, and may return any view: the table writes an in-place operator's result
// back, and gives a new tensor storage of its own, laid out as in PyTorch.
namespace graphmatch::compute::aten {

/// Null for an operator that the evaluator does not know.
Kernel kernelFor(std::string_view op);

KernelRows arithmeticKernels();
KernelRows activationKernels();
KernelRows reductionKernels();
KernelRows viewKernels();
KernelRows creationKernels();
KernelRows joiningKernels();
KernelRows indexingKernels();
KernelRows embeddingKernels();
KernelRows productKernels();
KernelRows normKernels();
KernelRows lossKernels();
KernelRows windowKernels();
KernelRows resizingKernels();
KernelRows recurrentKernels();
KernelRows scalarKernels();
KernelRows controlKernels();

}  // namespace graphmatch::compute::aten
