#include "frameworks/torch/dialect/kernels/table.h"

#include "base/word_list.h"
#include "compute/kernel_index.h"
#include "frameworks/torch/dialect/autocast.h"
#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/storage.h"

namespace graphmatch::compute::aten {
namespace {

std::string_view keyOf(std::string_view op) {
  constexpr std::string_view kNamespace = "aten.";
  constexpr std::string_view kPlainOverload = ".default";
  if (op.starts_with(kNamespace)) op.remove_prefix(kNamespace.size());
  if (op.ends_with(kPlainOverload)) op.remove_suffix(kPlainOverload.size());
  return op;
}

Kernel ownKernelOf(std::string_view key) {
  static const ViewMap<Kernel> kernels = indexKernels(
      {arithmeticKernels(), activationKernels(), reductionKernels(), viewKernels(), creationKernels(), joiningKernels(),
       indexingKernels(), embeddingKernels(), productKernels(), normKernels(), lossKernels(), windowKernels(),
       resizingKernels(), recurrentKernels(), scalarKernels(), controlKernels()});
  return findOrNull(kernels, key);
}

/// The kernel of `add.Tensor` for `add_.Tensor`, and that of `__and__.Tensor` for `__iand__.Tensor`.
Kernel outOfPlaceKernelOf(std::string_view key) {
  const std::string_view name = key.substr(0, key.find('.'));
  if (name.starts_with("__i")) return ownKernelOf(cat("__", key.substr(3)));
  if (key == "pow_.Tensor") return ownKernelOf("pow.Tensor_Tensor");
  if (key == "transpose_") return ownKernelOf("transpose.int");
  return name.ends_with('_') ? ownKernelOf(cat(name.substr(0, name.size() - 1), key.substr(name.size()))) : nullptr;
}

void applyAutocast(Call& call) {
  if (!call.node().graph().owner()) return;
  const std::optional<DType> lowered =
      dtypeUnderAutocast(graphmatch::aten::Call(call.node(), call.machine().operators()));
  if (lowered == DType::Unknown) failUnknown("what autocast does with this operator");
  if (lowered) call.readFloatsAs(*lowered);
}

Datum dispatch(Call& call) {
  if (!call.signature()) failUnknown("this operator in this release of PyTorch");
  call.ignore("device pin_memory non_blocking cudnn_enable cudnn_enabled");
  if (call.text("layout", "strided") != "strided") failUnknown(cat("the layout ", printable(call.text("layout"))));
  applyAutocast(call);
  const std::string_view key = keyOf(call.signature()->op);
  if (const Kernel kernel = ownKernelOf(key)) return withOwnStorage(call, kernel(call));
  return writeBack(call, outOfPlaceKernelOf(key)(call).asArray());
}

}  // namespace

Kernel kernelFor(std::string_view op) {
  if (graphmatch::aten::isPythonCallable(op)) return ownKernelOf(op);
  if (graphmatch::aten::atenName(op).empty()) return nullptr;
  return ownKernelOf(keyOf(op)) || outOfPlaceKernelOf(keyOf(op)) ? dispatch : nullptr;
}

}  // namespace graphmatch::compute::aten
