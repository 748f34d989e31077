#include "frameworks/caffe/dialect/kernels/table.h"

#include "base/word_list.h"
#include "compute/kernel_index.h"
#include "compute/kernels.h"
#include "frameworks/caffe/dialect/in_place.h"

namespace graphmatch::compute::caffe {
namespace {

Kernel ownKernelOf(std::string_view op) {
  static const ViewMap<Kernel> kernels = indexKernels({elementwiseKernels(), layerKernels(), moveKernels()});
  return findOrNull(kernels, op);
}

/// Each top is row-major f32 with cells of its own, unless Caffe shares them too.
Datum dispatch(Call& call) {
  const Node& layer = call.node();
  Datum results = ownKernelOf(layer.op())(call);
  if (graphmatch::caffe::givesViews(layer)) return results;
  const auto settle = [](Datum& top) { top = copyOf(castTo(top.array, DType::F32)); };
  if (results.kind == Datum::Kind::Several) {
    for (Datum& top : results.items) settle(top);
    return results;
  }
  settle(results);
  if (!call.flag(graphmatch::caffe::kInPlace)) return results;
  const Array bottom = call.tensor(0);
  assign(bottom, results.array);
  return bottom;
}

}  // namespace

Kernel kernelFor(std::string_view op) { return ownKernelOf(op) ? dispatch : nullptr; }

}  // namespace graphmatch::compute::caffe
