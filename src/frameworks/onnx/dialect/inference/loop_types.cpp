#include "frameworks/onnx/dialect/inference/loop_types.h"

#include <algorithm>

#include "frameworks/onnx/dialect/operands.h"

namespace graphmatch::onnx::inference {
namespace {

constexpr int kMostTrials = 3;

/// The facts that hold on entry to every iteration, and where the carried values are among them.
struct Iteration {
  std::vector<Facts> inputs;  ///< Of the body.
  size_t firstCarried = 0;    ///< Among those.
  size_t carriedCount = 0;
  size_t firstResult = 0;     ///< Among the body's outputs: the carried values, and then those that are stacked.
  std::optional<Size> count;  ///< Only if the body is certain to run, since nothing else gives a stack its shape.
};

std::optional<Size> valueOf(const Facts* input) {
  return input && input->values && input->values->size() == 1 ? std::optional(input->values->front()) : std::nullopt;
}

/// The counter and the condition have one element, but only the body says whether they have an axis.
Facts singleElement(DType dtype, const Graph& body, size_t index) {
  const std::vector<Value*> inputs = passedInputs(body);
  if (index >= inputs.size() || !inputs[index]->type().shape) return {dtype};
  return {dtype, Sizes(inputs[index]->type().shape.value().size(), 1)};
}

Iteration ofLoop(const Graph& body, std::span<const Facts* const> inputs, std::vector<Facts> passed) {
  passed.resize(std::max<size_t>(passed.size(), 2));
  passed[0] = singleElement(DType::I64, body, 0);
  passed[1] = singleElement(DType::Bool, body, 1);
  Iteration iteration{.firstCarried = 2, .carriedCount = passed.size() - 2, .firstResult = 1};
  iteration.inputs = std::move(passed);
  const auto isAtLeastOne = [](const Facts* input) { return !input || valueOf(input).value_or(0).isAtLeast(1); };
  // The condition that the body gives may end the loop early.
  if (inputs.size() >= 2 && isAtLeastOne(inputs[0]) && isAtLeastOne(inputs[1])) iteration.count = Size();
  return iteration;
}

Iteration ofScan(const Node& node, std::vector<Facts> passed) {
  const Term* scanned = node.argument("num_scan_inputs");
  const int64_t scannedCount = scanned && scanned->is(Term::Kind::Int) ? scanned->asInt() : std::ssize(passed);
  Iteration iteration{.carriedCount = passed.size() - std::clamp<int64_t>(scannedCount, 0, std::ssize(passed))};
  for (Facts& stack : std::span(passed).subspan(iteration.carriedCount)) {
    if (node.argument("scan_input_axes") || (stack.shape && stack.shape->empty())) stack.shape.reset();
    if (!stack.shape) continue;
    if (!node.argument("scan_output_axes") && stack.shape->front().isAtLeast(1)) iteration.count = stack.shape->front();
    stack.shape->erase(stack.shape->begin());
  }
  iteration.inputs = std::move(passed);
  return iteration;
}

std::vector<Facts> runOnce(const Iteration& iteration, RunBody runBody, bool isTrial) {
  std::vector<const Facts*> passed;
  passed.reserve(iteration.inputs.size());
  for (const Facts& input : iteration.inputs) passed.push_back(&input);
  std::vector<Facts> outputs = runBody(passed, isTrial);
  outputs.resize(std::max(outputs.size(), iteration.firstResult + iteration.carriedCount));
  outputs.erase(outputs.begin(), outputs.begin() + static_cast<ptrdiff_t>(iteration.firstResult));
  return outputs;
}

/// Runs the body until the facts about the carried values reach a fixed point, forgetting each size that an iteration
/// changes. Their dtypes stay, since no iteration may change one.
void widenToFixedPoint(Iteration& iteration, RunBody runBody) {
  const std::span<Facts> carried = std::span(iteration.inputs).subspan(iteration.firstCarried, iteration.carriedCount);
  for (int trial = 0; trial < kMostTrials; ++trial) {
    const std::vector<Facts> next = runOnce(iteration, runBody, /*isTrial=*/true);
    bool isStable = true;
    for (size_t i = 0; i < carried.size(); ++i) {
      const Facts weaker{carried[i].dtype, common(carried[i], next[i]).shape};
      isStable = isStable && typeOf(weaker) == typeOf(carried[i]);
      carried[i] = weaker;
    }
    if (isStable) return;
  }
  for (Facts& value : carried) value.shape.reset();
}

}  // namespace

bool isLoop(const Node& node, int64_t opset) {
  constexpr int64_t kScanWithoutBatches = 9;
  return node.op() == "Loop" || (node.op() == "Scan" && opset >= kScanWithoutBatches);
}

std::vector<Facts> resultsOfLoop(const Node& node, const std::vector<const Facts*>& inputs, RunBody runBody) {
  std::vector<Facts> passed;
  passed.reserve(inputs.size());
  for (const Facts* input : inputs) passed.push_back(input ? Facts{input->dtype, input->shape} : Facts());
  Iteration iteration = node.op() == "Loop" ? ofLoop(*node.subgraphs().front(), inputs, std::move(passed))
                                            : ofScan(node, std::move(passed));
  widenToFixedPoint(iteration, runBody);
  std::vector<Facts> results = runOnce(iteration, runBody, /*isTrial=*/false);
  for (size_t i = 0; i < results.size(); ++i) {
    Facts& result = results[i];
    result = {result.dtype, result.shape};
    if (i < iteration.carriedCount) {
      result.shape = iteration.inputs[iteration.firstCarried + i].shape;
    } else if (iteration.count && result.shape) {
      result.shape->insert(result.shape->begin(), *iteration.count);
    } else {
      result.shape.reset();
    }
  }
  return results;
}

}  // namespace graphmatch::onnx::inference
