#include "frameworks/onnx/dialect/kernels/table.h"

#include "base/word_list.h"

namespace graphmatch::compute::onnx {
namespace {

ViewMap<Kernel> indexKernels() {
  ViewMap<Kernel> kernels;
  for (const KernelRows rows :
       {elementwiseKernels(), reductionKernels(), shapeKernels(), indexingKernels(), windowKernels(), layerKernels(),
        attentionKernels(), recurrentKernels(), resizingKernels(), detectionKernels(), quantisationKernels(),
        signalKernels(), controlKernels()}) {
    kernels.merge(indexByWords<Kernel>(rows));
  }
  return kernels;
}

Kernel ownKernelOf(std::string_view op) {
  static const ViewMap<Kernel> kernels = indexKernels();
  const auto found = kernels.find(op);
  return found == kernels.end() ? nullptr : found->second;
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
