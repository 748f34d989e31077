#include "frameworks/tflite/dialect/kernels/table.h"

#include <algorithm>

#include "base/word_list.h"
#include "compute/kernel_index.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::compute::tflite {
namespace {

Datum branch(Call& call) {
  call.ignore("then_subgraph_index else_subgraph_index");
  const Graph& taken = call.graph(call.flag("cond") ? "then_subgraph_index" : "else_subgraph_index");
  return Datum::several(call.machine().run(taken, call.data("operands")));
}

Datum loop(Call& call) {
  const Graph& condition = call.graph("cond_subgraph_index");
  const Graph& body = call.graph("body_subgraph_index");
  if (condition.outputs().size() != 1) fail("the condition must give one value");
  Data carried = call.data("operands");
  while (call.machine().run(condition, carried)[0].asArray().integer() != 0) {
    Budget::spendIteration();
    carried = call.machine().run(body, carried);
  }
  return Datum::several(carried);
}

constexpr KernelRow kControlKernels[] = {{"IF", branch}, {"WHILE", loop}};

Kernel ownKernelOf(std::string_view op) {
  static const ViewMap<Kernel> kernels =
      indexKernels({kControlKernels, elementwiseKernels(), layerKernels(), moveKernels()});
  return findOrNull(kernels, op);
}

/// Each runtime rounds in its own way within a quantised operator, so there is no one right result.
Datum dispatch(Call& call) {
  const Node& node = call.node();
  const auto isQuantised = [](const Value* value) { return value->type().quantisation != nullptr; };
  const bool touchesQuantised = std::any_of(node.operands().begin(), node.operands().end(), isQuantised) ||
                                std::any_of(node.results().begin(), node.results().end(), isQuantised);
  if (touchesQuantised && node.op() != "DEQUANTIZE") failUnknown("this operator on quantised values");
  if (node.results().empty()) fail("it has no result");
  // These bear on quantised values only, or repeat what the operands and results tell.
  call.ignore(
      "asymmetric_quantize_inputs depth_multiplier in_data_type num num_splits out_data_type pot_scale_int16 "
      "quantized_bias_type values_count");
  return ownKernelOf(node.op())(call);
}

}  // namespace

Kernel kernelFor(std::string_view op) { return ownKernelOf(op) ? dispatch : nullptr; }

Array activated(Call& call, const Array& x, DType dtype) {
  const auto [low, high] = choose<std::pair<double, double>>(call, "fused_activation_function",
                                                             {{"", {-kInfinity, kInfinity}},
                                                              {"NONE", {-kInfinity, kInfinity}},
                                                              {"RELU", {0, kInfinity}},
                                                              {"RELU6", {0, 6}},
                                                              {"RELU_N1_TO_1", {-1, 1}}});
  Array result = castTo(x, dtype);
  if (low > -kInfinity) result = map(kMaximum, result, scalarOf(low, dtype));
  if (high < kInfinity) result = map(kMinimum, result, scalarOf(high, dtype));
  return result;
}

}  // namespace graphmatch::compute::tflite
