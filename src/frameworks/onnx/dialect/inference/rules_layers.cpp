// Products, reductions, losses and recurrent layers.

#include <algorithm>
#include <map>
#include <string>

#include "base/text.h"
#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

template <size_t rightInput>
void inferMatMul(const Call& call) {
  const Sizes& a = call.shape(0);
  const Sizes& b = call.shape(rightInput);
  need(!a.empty() && !b.empty());
  const auto batchOf = [](const Sizes& shape) {
    return Sizes(shape.begin(), shape.end() - (shape.size() > 1 ? 2 : 1));
  };
  Sizes shape = broadcastShapes(batchOf(a), batchOf(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  call.out().shape = std::move(shape);
}

void inferGemm(const Call& call) {
  call.out().shape = Sizes(2);
  const Sizes a = call.in(0).shape.value_or(Sizes(2));
  const Sizes b = call.in(1).shape.value_or(Sizes(2));
  need(a.size() == 2 && b.size() == 2);
  const Size& rows = call.integer("transA", 0) != 0 ? a[1] : a[0];
  const Size& columns = call.integer("transB", 0) != 0 ? b[0] : b[1];
  call.out().shape = {rows, columns};
}

/// The result that an equation implies: the ellipsis, and then the letters that occur once, in order.
std::string impliedResultOf(std::string equation) {
  std::sort(equation.begin(), equation.end());
  std::string result = equation.find('*') == std::string::npos ? "" : "*";
  for (const char label : equation) {
    if (label != ',' && label != '*' && std::count(equation.begin(), equation.end(), label) == 1) result += label;
  }
  return result;
}

void inferEinsum(const Call& call) {
  constexpr size_t kLongestEquation = 1024;
  std::string equation(call.text("equation", ""));
  std::erase(equation, ' ');
  for (size_t at = equation.find("..."); at != std::string::npos; at = equation.find("...", at)) {
    need(equation.size() <= kLongestEquation);
    equation.replace(at, 3, "*");
  }
  need(equation.size() <= kLongestEquation);
  if (equation.find("->") == std::string::npos) equation += "->" + impliedResultOf(equation);
  const size_t arrow = equation.find("->");
  std::map<char, Sizes> meanings;  // An ellipsis stands for several sizes, a letter for one.
  size_t input = 0;
  for (const std::string_view labels : split(std::string_view(equation).substr(0, arrow), ',')) {
    std::span<const Size> rest = call.shape(input++);
    const size_t ellipsis = rest.size() + 1 - labels.size();
    for (const char label : labels) {
      const size_t count = label == '*' ? ellipsis : 1;
      need(count <= rest.size());
      meanings[label] =
          broadcastShapes(meanings[label], Sizes(rest.begin(), rest.begin() + static_cast<ptrdiff_t>(count)));
      rest = rest.subspan(count);
    }
  }
  Sizes shape;
  for (const char label : equation.substr(arrow + 2))
    shape.insert(shape.end(), meanings[label].begin(), meanings[label].end());
  call.out().shape = std::move(shape);
}

void reduceOver(const Call& call, const std::vector<int64_t>& axes) {
  const Sizes& from = call.shape(0);
  const bool keep = call.integer("keepdims", 1) != 0;
  std::vector<bool> reduced(from.size(), axes.empty());
  for (const int64_t axis : axes) reduced[axisIn(axis, from.size())] = true;
  Sizes& shape = call.out().shape.emplace();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (keep || !reduced[axis]) shape.push_back(reduced[axis] ? 1 : from[axis]);
  }
}

void inferReduce(const Call& call) {
  if (call.integer("keepdims", 1) != 0) call.out().shape = Sizes(call.shape(0).size());
  const std::vector<int64_t> axes = call.staticList("axes", 1).value_or(std::vector<int64_t>());
  if (axes.empty() && call.integer("noop_with_empty_axes", 0) != 0) {
    call.out().shape = call.in(0).shape;
    return;
  }
  reduceOver(call, axes);
  if (call.node().op() != "ReduceProd" || call.shape(0).size() != 1) return;
  call.computeValues([&](std::span<const int64_t> /*at*/) { return productOf(call.values(0)); });
}

void inferArgReduce(const Call& call) { reduceOver(call, {call.integer("axis", 0)}); }

void inferBatchNormalization(const Call& call) {
  for (Facts& statistics : call.results()) statistics.shape = call.in(3).shape;
  inferSameShape(call);
}

void inferLoss(const Call& call) {
  call.out().shape = call.text("reduction", "mean") == "none" ? call.in(1).shape : Sizes();
  call.out(1).shape = call.in(0).shape;
}

void inferDeterminant(const Call& call) {
  const Sizes& matrices = call.shape(0);
  need(matrices.size() >= 2);
  call.out().shape = Sizes(matrices.begin(), matrices.end() - 2);
}

void inferRecurrent(const Call& call) {
  const Sizes x = call.in(0).shape.value_or(Sizes(3));
  need(x.size() == 3);
  const Size directions = call.text("direction", "forward") == "bidirectional" ? 2 : 1;
  const Size hidden = call.attribute("hidden_size") ? call.integer("hidden_size") : Size();
  const bool batchFirst = call.integer("layout", 0) != 0;
  for (Facts& state : call.results())
    state.shape = batchFirst ? Sizes{x[0], directions, hidden} : Sizes{directions, x[1], hidden};
  call.out().shape = batchFirst ? Sizes{x[0], x[1], directions, hidden} : Sizes{x[0], directions, x[1], hidden};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kLayerRules[] = {
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     inferReduce},
    {"ArgMax ArgMin", inferArgReduce},
    {"BatchNormalization", inferBatchNormalization},
    {"Det", inferDeterminant},
    {"Einsum", inferEinsum},
    {"Gemm com.microsoft.FusedGemm", inferGemm},
    {"GRU LSTM RNN", inferRecurrent},
    {"MatMul MatMulInteger com.microsoft.DynamicQuantizeMatMul com.microsoft.MatMulIntegerToFloat", inferMatMul<1>},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", inferLoss},
    {"QLinearMatMul", inferMatMul<3>},
};

}  // namespace

RuleRows layerRules() { return kLayerRules; }

}  // namespace graphmatch::onnx::inference
