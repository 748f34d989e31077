#include "frameworks/onnx/dialect/zeros.h"

#include "base/status.h"
#include "dialect/signature.h"
#include "ir/contents.h"

namespace graphmatch::onnx {

absl::Status replaceByZeros(Value& holder) {
  Node* old = holder.producer();
  Graph& graph = old->graph();
  Model& model = graph.model();
  const Tensor& content = *holder.stored().tensor;
  GM_ASSIGN_OR_RETURN(const Tensor sizes, Tensor::fromInts(DType::I64, {std::ssize(content.dims)}, content.dims));
  const Argument shape = Argument::positional(graph.addWeight(cat(holder.name(), "_shape"), sizes));

  const bool hasFill = builtinSignature(model.info(), "ConstantOfShape") != nullptr;
  Tensor zero = repeatedZeroLike(content);
  zero.dims.assign(hasFill ? 1 : content.dims.size(), 1);
  zero.strides.clear();
  std::vector<Argument> arguments = {shape, Argument::keyword("value", Term::tensor(zero))};
  if (!hasFill) arguments = {Argument::positional(graph.addWeight(cat(holder.name(), "_zero"), zero)), shape};

  const ValueSpec result{holder.name(), model.intern(content.type())};
  Node* zeros =
      graph.draft({.op = hasFill ? "ConstantOfShape" : "Tile", .arguments = arguments, .results = {&result, 1}});
  graph.insert(zeros, old->isCall() ? old : graph.firstNode());
  graph.replaceAllUses(&holder, zeros->result());
  graph.erase(old);
  return absl::OkStatus();
}

}  // namespace graphmatch::onnx
