#include "ops/onnx_types.h"

#include <algorithm>
#include <array>

namespace graphmatch {

std::vector<Type> inferOnnxResults(const Node& node) {
  constexpr std::array<std::string_view, 8> kSameType = {"Identity", "Relu", "Sigmoid", "Tanh",
                                                         "Erf",      "Sqrt", "Gelu",    "Softmax"};
  std::vector<Type> types(node.results().size());
  const bool same = std::find(kSameType.begin(), kSameType.end(), node.op()) != kSameType.end();
  if (same && !types.empty() && !node.operands().empty()) types[0] = node.operands()[0]->type();
  return types;
}

void inferOnnxTypes(Model& model) {
  for (Graph* graph : model.graphs()) {
    for (const Node* node : graph->nodes()) {
      const std::vector<Type> types = inferOnnxResults(*node);
      for (Value* result : node->results()) {
        if (result->type().kind == Type::Kind::Unknown) graph->setType(result, types[result->index()]);
      }
    }
  }
}

}  // namespace graphmatch
