#include "frameworks/onnx/dialect/kernels/table.h"

#include "base/word_list.h"
#include "compute/kernel_index.h"

namespace graphmatch::compute::onnx {
namespace {

Kernel ownKernelOf(std::string_view op) {
  static const ViewMap<Kernel> kernels =
      indexKernels({elementwiseKernels(), reductionKernels(), shapeKernels(), indexingKernels(), windowKernels(),
                    layerKernels(), attentionKernels(), recurrentKernels(), resizingKernels(), detectionKernels(),
                    quantisationKernels(), signalKernels(), sequenceKernels(), controlKernels()});
  return findOrNull(kernels, op);
}

Datum dispatch(Call& call) {
  // Without a signature, the defaults and the meaning of the call are unknown.
  if (!call.signature()) failUnknown(cat("this operator at opset ", call.version()));
  call.ignore("consumed_inputs stash_type");
  return ownKernelOf(call.node().op())(call);
}

}  // namespace

Kernel kernelFor(std::string_view op) { return ownKernelOf(op) ? dispatch : nullptr; }

}  // namespace graphmatch::compute::onnx
