#include "frameworks/caffe/dialect/types.h"

#include "base/failure.h"
#include "dialect/binding.h"
#include "frameworks/caffe/dialect/size_rules.h"
#include "typing/refinement.h"

namespace graphmatch::caffe {
namespace {

void refineBody(const Node& merged, Operators& operators) {
  const Graph& body = *merged.body();
  const std::vector<Value*> inputs = body.inputs();
  const auto handOn = [](const Value& from, Value& to) {
    if (from.type().shape) typing::setShape(to, *from.type().shape);
  };
  for (size_t i = 0; i < std::min(inputs.size(), merged.operands().size()); ++i)
    handOn(*merged.operands()[i], *inputs[i]);
  for (const Node* layer : body.nodes()) refineResults(*layer, operators);
  for (size_t i = 0; i < std::min(body.outputs().size(), merged.results().size()); ++i)
    handOn(*body.outputs()[i], *merged.result(i));
}

}  // namespace

const Argument* findUnknownArgument(const Node& layer, const Signature& signature) {
  const Binding binding = bindArguments(signature, layer.arguments());
  return binding.extra.empty() ? nullptr : binding.extra[0];
}

std::vector<Type> typesOfResults(const Node& layer, Operators& operators) {
  std::vector<Type> types(layer.results().size(), Type::tensor(DType::F32, std::nullopt));
  const Signature* signature = operators.signatureOf(layer);
  if (!signature || findUnknownArgument(layer, *signature)) return types;
  const SizeContents none;
  const std::vector<Shape> shapes = orFail(typing::shapesByRule(sizeRuleFor(*signature), {layer, *signature, none}));
  for (size_t i = 0; i < shapes.size(); ++i) types[i].shape = shapes[i];
  return types;
}

void refineResults(const Node& layer, Operators& operators) {
  if (layer.body()) return refineBody(layer, operators);
  // A fork may accept what stock Caffe refuses, so that only leaves the sizes unknown.
  const auto infer = [&]() -> absl::StatusOr<std::vector<Type>> { return typesOfResults(layer, operators); };
  const std::vector<Type> types = guarded(infer).value_or(std::vector<Type>());
  for (size_t i = 0; i < types.size(); ++i) {
    if (const std::optional<Shape>& shape = types[i].shape) typing::setShape(*layer.result(i), *shape);
  }
}

}  // namespace graphmatch::caffe
