#pragma once

#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "frameworks/torch/dialect/names.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch {

/// Runs a few ATen operators on 2 x 2 matrices of wrapping integers, with PyTorch's rules for views and writes.
class Interpreter {
 public:
  using Elements = std::array<uint64_t, 4>;

  /// Whether `contiguous` copies depends on strides, which a rewrite must not rely on.
  explicit Interpreter(bool contiguousCopies) : contiguousCopies_(contiguousCopies) {}

  /// The outputs, and then what the inputs hold afterwards.
  std::vector<Elements> run(const Graph& graph) {
    std::vector<Matrix> inputs(graph.inputs().size());
    for (Matrix& input : inputs) input = fresh(draw());
    std::vector<Elements> seen;
    for (const Matrix& output : call(graph, inputs)) seen.push_back(output.read());
    for (const Matrix& input : inputs) seen.push_back(input.read());
    return seen;
  }

 private:
  struct Matrix {
    std::shared_ptr<Elements> storage;
    bool transposed = false;

    Elements arranged(Elements elements) const {
      if (transposed) std::swap(elements[1], elements[2]);
      return elements;
    }
    Elements read() const { return arranged(*storage); }
  };

  static Matrix fresh(const Elements& elements) { return {std::make_shared<Elements>(elements)}; }

  Elements draw() {
    Elements elements;
    for (uint64_t& element : elements) element = state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return elements;
  }

  std::vector<Matrix> call(const Graph& graph, const std::vector<Matrix>& inputs) {
    std::map<const Value*, Matrix> values;
    for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs()[i]] = inputs[i];
    const auto operandsOf = [&](const Node& node) {
      std::vector<Matrix> operands;
      for (const Value* operand : node.operands()) operands.push_back(values.at(operand));
      return operands;
    };
    for (const Node* node : graph.nodes()) {
      const std::vector<Matrix> results = apply(*node, operandsOf(*node));
      for (const Value* result : node->results()) values[result] = results.at(result->index());
    }
    return operandsOf(*graph.returnNode());
  }

  std::vector<Matrix> apply(const Node& node, const std::vector<Matrix>& operands) {
    if (node.hasSubgraphs()) return call(*node.subgraphs()[0], operands);
    const Matrix& self = operands.front();
    const auto pointwise = [&](std::string_view name) { return combine(name, self.read(), operands.back().read()); };
    if (node.op() == "acme.add_relu.default") return {fresh(combine("relu", pointwise("add"), {}))};
    if (node.op() == "acme.add_and_mul.default") return {fresh(pointwise("add")), fresh(pointwise("mul"))};

    const std::string_view name = aten::atenName(node.op());
    if (name == "alias" || (name == "contiguous" && !contiguousCopies_)) return {self};
    if (name == "t") return {{self.storage, !self.transposed}};
    if (name == "clone" || name == "contiguous") return {fresh(self.read())};
    if (name == "rand_like") return {fresh(draw())};
    if (!name.ends_with('_')) return {fresh(pointwise(name))};
    *self.storage = self.arranged(pointwise(name.substr(0, name.size() - 1)));
    return {self};
  }

  static uint64_t combineOne(std::string_view name, uint64_t a, uint64_t b) {
    if (name == "neg") return -a;
    if (name == "relu") return static_cast<int64_t>(a) < 0 ? 0 : a;
    if (name == "add") return a + b;
    if (name == "sub") return a - b;
    if (name == "mul") return a * b;
    if (name == "copy") return b;
    throw std::invalid_argument("the interpreter lacks " + std::string(name));
  }

  static Elements combine(std::string_view name, Elements a, const Elements& b) {
    for (size_t i = 0; i < a.size(); ++i) a[i] = combineOne(name, a[i], b[i]);
    return a;
  }

  bool contiguousCopies_;
  uint64_t state_ = 1;
};

}  // namespace graphmatch
