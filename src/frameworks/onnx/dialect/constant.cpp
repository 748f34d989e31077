#include "frameworks/onnx/dialect/constant.h"

#include <vector>

namespace graphmatch::onnx {

std::optional<Tensor> tensorOfConstant(const Node& node) {
  if (node.arguments().size() != 1) return std::nullopt;
  const std::string_view name = node.arguments().front().name;
  const Term& term = node.arguments().front().term;
  if (name == "value" && term.asTensor()) return *term.asTensor();
  if (term.is(Term::Kind::Opaque)) return std::nullopt;

  std::vector<int64_t> dims;
  if (term.is(Term::Kind::List)) dims.push_back(std::ssize(term.items()));
  absl::StatusOr<Tensor> tensor;
  if (name == "value_int" || name == "value_ints") {
    std::vector<int64_t> numbers;
    forEachLeaf(term, [&](const Term& leaf) { numbers.push_back(leaf.asInt()); });
    tensor = Tensor::fromInts(DType::I64, dims, numbers);
  } else if (name == "value_float" || name == "value_floats") {
    std::vector<double> numbers;
    forEachLeaf(term, [&](const Term& leaf) { numbers.push_back(leaf.asFloat()); });
    tensor = Tensor::fromDoubles(DType::F32, dims, numbers);
  } else if (name == "value_string" || name == "value_strings") {
    tensor = Tensor{DType::String, dims};
  }
  return tensor.ok() ? std::optional(*std::move(tensor)) : std::nullopt;
}

}  // namespace graphmatch::onnx
