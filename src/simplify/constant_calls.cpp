#include "simplify/constant_calls.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/recipe.h"
#include "compute/rounding.h"
#include "compute/tensors.h"
#include "ir/clone.h"
#include "run/interpreter.h"

namespace graphmatch {
namespace {

using compute::Array;
using compute::Data;
using compute::Datum;

constexpr int64_t kLargestEagerOperand = 1 << 16;

// What one call may use if it is computed at once.
constexpr uint64_t kMostBytes = uint64_t{64} << 20;
constexpr uint64_t kMostSteps = 1'000'000'000;

bool isLarge(const Tensor& tensor) { return tensor.elementCount() > kLargestEagerOperand; }

Data resultsOf(const Node& node, Bindings operands, Operators& operators) {
  const compute::Budget budget(kMostBytes, kMostSteps, 0);
  return interpret({{&node}, {node.results().begin(), node.results().end()}}, std::move(operands), operators);
}

Tensor viewOf(const Tensor& source, const Array& view) {
  if (view.buffer || view.dtype != source.dtype) fail("it is no view");
  const bool keepsOrder = source.strides.empty() && view.isRowMajor() && view.count() == source.elementCount();
  if (!keepsOrder) return compute::viewTensor(source, view);
  Tensor reshaped = source;
  reshaped.dims = view.dims;
  return reshaped;
}

/// The kernel gets the mere layout of the first operand, and so succeeds only if it gives views.
std::vector<Tensor> asViews(const Node& node, GraphFacts& facts) {
  const Tensor& source = *facts.constant(node.operands()[0]);
  Array layout = Array::layout(source.dims);
  layout.dtype = source.dtype;
  Bindings operands = {{node.operands()[0], layout}};
  for (const Value* operand : node.operands().subspan(1)) {
    if (isLarge(*facts.constant(operand))) fail("it is no view");
    operands.emplace_back(operand, compute::arrayOf(*facts.constant(operand)));
  }
  std::vector<Tensor> views;
  for (const Datum& result : resultsOf(node, std::move(operands), facts.operators()))
    views.push_back(viewOf(source, result.asArray()));
  return views;
}

/// A pointwise call on vectors of elements. It has a model of its own, since a weight may outlive the one it is from.
class LoneCall {
 public:
  LoneCall(const Node& node, GraphFacts& facts) {
    model_.info() = node.graph().model().info();
    Cloner cloner(model_.graph());
    for (const Value* operand : node.operands()) {
      if (cloner[operand]) continue;
      const Tensor& content = *facts.constant(operand);
      Value* input = model_.graph().addInput(cloner.specOf(*operand));
      cloner.map(operand, input);
      // An operand without axes may have less say in the dtype of the result, so it must not become a vector.
      if (content.dims.empty()) {
        numbers_.emplace_back(input, compute::tensorOf(compute::arrayOf(content)));
      } else {
        inputs_.push_back(input);
        tensors_.push_back(content);
      }
    }
    node_ = cloner.draft(node);
    model_.graph().insert(node_);
  }

  const std::vector<Tensor>& tensors() const { return tensors_; }

  Array operator()(const compute::Arrays& elements) const {
    Bindings operands;
    for (const auto& [input, number] : numbers_) operands.emplace_back(input, compute::arrayOf(number));
    for (size_t i = 0; i < inputs_.size(); ++i)
      operands.emplace_back(inputs_[i], castTo(elements[i], tensors_[i].dtype));
    Operators operators(model_);
    return resultsOf(*node_, std::move(operands), operators)[0].asArray();
  }

 private:
  Model model_;
  Node* node_ = nullptr;
  std::vector<std::pair<const Value*, Tensor>> numbers_;
  std::vector<const Value*> inputs_;
  std::vector<Tensor> tensors_;
};

Tensor elementByElement(const Node& node, GraphFacts& facts) {
  const auto call = std::make_shared<const LoneCall>(node, facts);
  Tensor result = compute::mapTensors(call->tensors(), node.result()->type().dtype,
                                      [call](const compute::Arrays& elements) { return (*call)(elements); });
  // An unknown operator or argument must show now, and not when the model is written.
  orFail(result.toDoubles(1));
  return result;
}

}  // namespace

std::vector<Tensor> resultsOfConstantCall(const Node& node, GraphFacts& facts) {
  const auto hasLargeContent = [&](const Value* operand) { return isLarge(*facts.constant(operand)); };
  if (std::any_of(node.operands().begin(), node.operands().end(), hasLargeContent)) {
    const Signature* signature = facts.operators().signatureOf(node);
    const bool isPointwise = signature && (signature->pointwise || signature->cast) && node.results().size() == 1;
    if (isPointwise) return {elementByElement(node, facts)};
    const auto views = guarded([&]() -> absl::StatusOr<std::vector<Tensor>> { return asViews(node, facts); });
    if (views.ok()) return *views;
  }
  const compute::Budget budget(kMostBytes, kMostSteps, 0);
  Bindings operands;
  for (const Value* operand : node.operands())
    operands.emplace_back(operand, compute::arrayOf(*facts.constant(operand)));
  std::vector<Tensor> results;
  for (const Datum& result : resultsOf(node, std::move(operands), facts.operators()))
    results.push_back(result.isNone() ? Tensor() : compute::tensorOf(result.asArray()));
  return results;
}

}  // namespace graphmatch
