#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/io/io.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

// A tensor without data may claim any size, so sums stop at the largest number rather than wrap.
constexpr uint64_t kLargest = std::numeric_limits<uint64_t>::max();
uint64_t saturatedSum(uint64_t a, uint64_t b) { return a > kLargest - b ? kLargest : a + b; }
uint64_t saturatedProduct(uint64_t a, uint64_t b) { return b != 0 && a > kLargest / b ? kLargest : a * b; }

class WeightTotals {
 public:
  void add(const Graph& graph) {
    for (const Value* input : graph.inputs()) {
      if (!input->isWeight()) continue;
      if (const Tensor* tensor = input->stored().tensor) {
        add(*tensor);
      } else {
        add(input->type());
      }
    }
    for (const Node* node : graph.nodes()) {
      for (const Argument& argument : node->arguments()) {
        if (const Tensor* tensor = argument.term.asTensor()) add(*tensor);
      }
    }
  }

  void report(ModelSummary& summary) const {
    for (const auto& [dtype, weights] : byDType_) {
      summary.weightsByDType.push_back(weights);
      accumulate(summary.weights, weights);
    }
    std::stable_sort(summary.weightsByDType.begin(), summary.weightsByDType.end(),
                     [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  }

 private:
  static void accumulate(ModelSummary::Weights& total, const ModelSummary::Weights& more) {
    total.tensors += more.tensors;
    total.elements = saturatedSum(total.elements, more.elements);
    total.bytes = saturatedSum(total.bytes, more.bytes);
  }

  void add(const Tensor& tensor) {
    if (tensor.storage) {
      const bool isNew = seen_.emplace(tensor.storage.get(), tensor.offset, tensor.elementCount()).second;
      if (!isNew) return;
    }
    add(tensor.type());
  }

  void add(const Type& type) {
    uint64_t elements = type.shape ? 1 : 0;
    for (const Dim& dim : type.shape.value_or(Shape())) {
      elements = saturatedProduct(elements, static_cast<uint64_t>(dim.isStatic() ? dim.size() : 0));
    }
    const uint64_t bits = saturatedProduct(elements, static_cast<uint64_t>(bitsOf(type.dtype)));
    ModelSummary::Weights& total = byDType_[type.dtype];
    total.dtype = type.dtype;
    accumulate(total, {.tensors = 1, .elements = elements, .bytes = saturatedSum(bits, 7) / 8});
  }

  std::map<DType, ModelSummary::Weights> byDType_;
  absl::flat_hash_set<std::tuple<const Storage*, int64_t, int64_t>> seen_;
};

ModelSummary::Port inputPort(const Value& input) {
  const std::string name(input.name());
  switch (input.role()) {
    case Role::Literal: return {name, spell(input.stored().literal), "literal"};
    case Role::Token: return {name, input.type().toString(), "token"};
    case Role::Object: return {name, input.type().toString(), "object"};
    default: return {name, input.type().toString(), ""};
  }
}

ModelSummary::Port outputPort(const Term& output, std::string_view role) {
  const Value* value = output.asValue();
  if (!value) return {"", spell(output), std::string(role)};
  return {std::string(value->name()), value->type().toString(), std::string(role)};
}

std::vector<ModelSummary::OperatorCount> countOperators(const Model& model, const std::vector<Graph*>& graphs) {
  std::vector<uint64_t> counts(model.opIdLimit());
  for (const Graph* graph : graphs) {
    for (const Node* node : graph->nodes()) ++counts[node->opId()];
  }
  std::vector<ModelSummary::OperatorCount> operators;
  for (uint32_t id = 0; id < counts.size(); ++id) {
    if (counts[id] > 0) operators.push_back({std::string(model.opName(id)), counts[id]});
  }
  std::sort(operators.begin(), operators.end(),
            [](const auto& a, const auto& b) { return std::tie(b.count, a.op) < std::tie(a.count, b.op); });
  return operators;
}

}  // namespace

ModelSummary summarize(const Model& model) {
  ModelSummary summary{.info = model.info()};
  for (const Value* input : model.graph().inputs()) {
    if (!input->isWeight()) summary.inputs.push_back(inputPort(*input));
  }
  for (const Argument& output : model.graph().returnNode()->arguments()) {
    if (output.passing == Passing::After) continue;
    forEachLeaf(output.term, [&](const Term& leaf) { summary.outputs.push_back(outputPort(leaf, output.name)); });
  }
  WeightTotals totals;
  for (const Graph* graph : model.graphs()) totals.add(*graph);
  totals.report(summary);
  const std::vector<Graph*> graphs = model.graphs(false);
  summary.operators = countOperators(model, graphs);
  summary.nodes = model.nodeCount();
  summary.functions = model.functions().size();
  summary.nestedGraphs = graphs.size() - summary.functions - 1;
  return summary;
}

}  // namespace graphmatch
