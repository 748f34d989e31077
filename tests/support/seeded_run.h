#pragma once

#include <map>
#include <vector>

#include "analysis/operators.h"
#include "compute/call.h"
#include "compute/functions.h"
#include "compute/views.h"
#include "support/seeds.h"

namespace graphmatch {

/// The evaluator's kernels on 2 x 2 integers, with what they lack: two custom operators, and draws in a fixed order.
class SeededRun final : public compute::Machine {
 public:
  using Elements = std::vector<int64_t>;

  explicit SeededRun(const Model& model) : operators_(model) {}

  /// The outputs, and then what the inputs hold afterwards. Whether `contiguous` copies depends on the inputs' strides,
  /// which a rewrite must not rely on where the model does not record them.
  static std::vector<Elements> resultsOf(const Model& model, bool hasTransposedInputs) {
    SeededRun machine(model);
    compute::Data inputs(model.graph().inputs().size());
    for (compute::Datum& input : inputs) input = hasTransposedInputs ? swapAxes(machine.draw(), 0, 1) : machine.draw();
    std::vector<Elements> seen;
    for (const compute::Datum& output : machine.run(model.graph(), inputs)) seen.push_back(output.array.integers());
    for (const compute::Datum& input : inputs) seen.push_back(input.array.integers());
    return seen;
  }

  compute::Datum valueOf(const Value& operand) override { return values_.at(&operand); }
  Operators& operators() override { return operators_; }

  compute::Data run(const Graph& graph, const compute::Data& inputs) override {
    for (size_t i = 0; i < inputs.size(); ++i) values_[graph.inputs()[i]] = inputs[i];
    for (const Node* node : graph.nodes()) {
      const compute::Data results = apply(*node);
      for (const Value* result : node->results()) values_[result] = results.at(result->index());
    }
    return operandsOf(*graph.returnNode());
  }

  compute::Array draw() {
    Elements elements(4);
    for (int64_t& element : elements) element = static_cast<int64_t>(dice_.below(2001)) - 1000;
    return reshape(compute::Array::ofIntegers(elements), {2, 2});
  }

 private:
  compute::Data operandsOf(const Node& node) {
    compute::Data operands;
    for (const Value* operand : node.operands()) operands.push_back(valueOf(*operand));
    return operands;
  }

  compute::Data apply(const Node& node) {
    const compute::Data x = operandsOf(node);
    if (node.body()) return run(*node.body(), x);
    if (node.op() == "aten.rand_like.default") return {draw()};
    if (node.op() == "acme.add_and_mul.default") return {x[0].array + x[1].array, x[0].array * x[1].array};
    if (node.op() == "acme.add_relu.default")
      return {map(compute::kMaximum, x[0].array + x[1].array, compute::Array::ofInteger(0))};
    const compute::Datum results = operators_.evaluate(node, node.arguments(), *this);
    return results.kind == compute::Datum::Kind::Several ? results.items : compute::Data{results};
  }

  Operators operators_;
  Dice dice_{1};
  std::map<const Value*, compute::Datum> values_;
};

}  // namespace graphmatch
