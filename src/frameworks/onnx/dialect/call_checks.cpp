#include "frameworks/onnx/dialect/call_checks.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "base/failure.h"
#include "base/word_list.h"
#include "dialect/signature.h"
#include "frameworks/onnx/dialect/axes.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/dialect/inference/rules.h"

// A check is a Rule that states nothing. It fails for a certain fault, and gives up where it lacks a fact.
namespace graphmatch::onnx::inference {
namespace {

bool areUnequalNumbers(const Size& a, const Size& b) { return a.number() && b.number() && !a.is(b); }

std::string typeOfInput(const Call& call, size_t input) { return printable(typeOf(call.in(input)).toString()); }

/// Fails unless the shapes, which are aligned at their ends, may be broadcast together.
void checkBroadcast(const std::vector<std::span<const Size>>& shapes) {
  Sizes fixed;  // From the last axis on: the size other than 1 that an earlier shape has.
  for (const std::span<const Size> shape : shapes) {
    fixed.resize(std::max(fixed.size(), shape.size()));
    for (size_t i = 0; i < shape.size(); ++i) {
      const Size& size = shape[shape.size() - 1 - i];
      if (!size.number() || size.is(1)) continue;
      if (areUnequalNumbers(fixed[i], size))
        fail("the sizes ", numberOf(fixed[i]), " and ", numberOf(size), " cannot be broadcast together");
      fixed[i] = size;
    }
  }
}

void checkPointwise(const Call& call) {
  std::vector<std::span<const Size>> shapes;
  for (size_t i = 0; i < call.inputCount(); ++i) {
    if (call.has(i) && call.in(i).shape) shapes.emplace_back(call.shape(i));
  }
  checkBroadcast(shapes);
}

void checkExpand(const Call& call) { checkBroadcast({call.shape(0), call.values(1)}); }

[[noreturn]] void failToMultiply(const Call& call, size_t rightInput) {
  fail(typeOfInput(call, 0), " cannot be multiplied by ", typeOfInput(call, rightInput));
}

template <size_t rightInput>
void checkMatMul(const Call& call) {
  const std::span<const Size> a = call.shape(0);
  const std::span<const Size> b = call.shape(rightInput);
  if (a.empty() || b.empty()) failToMultiply(call, rightInput);
  const Size& rows = b.size() == 1 ? b[0] : b[b.size() - 2];
  if (areUnequalNumbers(a.back(), rows)) failToMultiply(call, rightInput);
  if (a.size() > 2 && b.size() > 2) checkBroadcast({a.first(a.size() - 2), b.first(b.size() - 2)});
}

void checkGemm(const Call& call) {
  const Sizes& a = call.shape(0);
  const Sizes& b = call.shape(1);
  if (a.size() != 2 || b.size() != 2) failToMultiply(call, 1);
  const Size& columns = call.integer("transA", 0) != 0 ? a[0] : a[1];
  const Size& rows = call.integer("transB", 0) != 0 ? b[1] : b[0];
  if (areUnequalNumbers(columns, rows)) failToMultiply(call, 1);
  checkBroadcast({need(call.out().shape), call.shape(2)});
}

template <size_t weightInput>
void checkConv(const Call& call) {
  const Sizes& image = call.shape(0);
  const Sizes& weights = call.shape(weightInput);
  const bool ranksFit = image.size() > 2 && image.size() == weights.size();
  if (ranksFit && !areUnequalNumbers(image[1], weights[1] * call.integer("group", 1))) return;
  fail("the weight ", typeOfInput(call, weightInput), " does not fit ", typeOfInput(call, 0));
}

void checkConcat(const Call& call) {
  const Sizes& whole = need(call.out().shape);
  const size_t axis = axisIn(call.integer("axis"), whole.size());
  for (size_t i = 1; i < call.inputCount(); ++i) {
    const Sizes& first = call.shape(0);
    const Sizes& part = call.shape(i);
    need(!productOf(first).is(0) && !productOf(part).is(0));  // ONNX Runtime may pass over an empty part.
    bool fits = part.size() == first.size();
    for (size_t d = 0; fits && d < part.size(); ++d) fits = d == axis || !areUnequalNumbers(first[d], part[d]);
    if (!fits) fail(typeOfInput(call, 0), " and ", typeOfInput(call, i), " cannot be joined along axis ", axis);
  }
}

void checkElementCount(const Call& call) {
  if (!areUnequalNumbers(productOf(call.shape(0)), productOf(need(call.out().shape)))) return;
  fail(typeOfInput(call, 0), " cannot become ", printable(typeOf(call.out()).toString()));
}

void checkTranspose(const Call& call) {
  need(call.attribute("perm") != nullptr);
  std::vector<int64_t> order = call.integers("perm", {});
  std::sort(order.begin(), order.end());
  bool isPermutation = !call.in(0).shape || call.shape(0).size() == order.size();
  for (size_t i = 0; i < order.size(); ++i) isPermutation = isPermutation && std::cmp_equal(order[i], i);
  if (!isPermutation) fail("perm must name each axis once");
}

void checkDtypeCodes(const Call& call) {
  for (const std::string_view name : {"to", "dtype", "output_dtype"}) {
    const Term* code = call.attribute(name);
    if (!code || !code->is(Term::Kind::Int)) continue;
    const bool leavesItOpen = name == "output_dtype" && code->asInt() == 0;
    if (!leavesItOpen && dtypeOfCode(code->asInt()) == DType::Unknown) fail(name, '=', code->asInt(), " is no dtype");
  }
}

/// The attributes that convolutions and poolings share.
void checkWindow(const Call& call) {
  const std::string_view padding = call.text("auto_pad", "NOTSET");
  if (!isAmong(padding, "NOTSET SAME_UPPER SAME_LOWER VALID"))
    fail("auto_pad is NOTSET, SAME_UPPER, SAME_LOWER or VALID, not ", quote(padding));
  for (const std::string_view name : {"strides", "dilations", "kernel_shape", "pads"}) {
    const std::vector<int64_t> sizes = call.integers(name, {});
    if (sizes.empty()) continue;
    const bool isPadding = name == "pads";
    if (!isPadding && std::ranges::min(sizes) < 1) fail(name, " must be positive");
    const int64_t wanted = (std::ssize(call.shape(0)) - 2) * (isPadding ? 2 : 1);
    if (std::ssize(sizes) != wanted) fail(name, " must have ", wanted, " numbers for ", typeOfInput(call, 0));
  }
}

Rule shapeCheckFor(const Signature& signature) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
  static constexpr RuleRow kChecks[] = {
      {"Concat", checkConcat},
      {"Conv ConvInteger com.microsoft.FusedConv", checkConv<1>},
      {"Expand", checkExpand},
      {"Gemm com.microsoft.FusedGemm", checkGemm},
      {"MatMul MatMulInteger", checkMatMul<1>},
      {"QLinearConv", checkConv<3>},
      {"QLinearMatMul", checkMatMul<3>},
      {"Reshape Squeeze", checkElementCount},
      {"Transpose", checkTranspose},
  };
  static const ViewMap<Rule> kByOperator = indexByWords<Rule>(kChecks);
  if (const Rule check = findOrNull(kByOperator, signature.op)) return check;
  return signature.pointwise ? checkPointwise : nullptr;
}

/// With one scale for the whole tensor, the axis of a quantisation is not read.
bool mayIgnoreAxis(const Call& call) {
  const std::string_view op = call.node().op();
  if (!op.ends_with("QuantizeLinear") && !op.ends_with("DequantizeLinear")) return false;
  return !call.has(1) || !call.in(1).shape || !productOf(call.shape(1)).isAtLeast(2);
}

void checkCall(const Node& node, const Signature& signature, std::span<const Type> types) {
  std::deque<Facts> operands;
  std::vector<const Facts*> inputs;
  for (const Argument& argument : node.arguments()) {
    if (argument.passing != Passing::Positional) continue;
    forEachLeaf(argument.term, [&](const Term& leaf) {
      inputs.push_back(leaf.asValue() ? &operands.emplace_back(statedFacts(*leaf.asValue())) : nullptr);
    });
  }
  std::vector<Facts> results;
  results.reserve(types.size());
  for (const Type& type : types) results.push_back(Facts::of(type));
  const Call call(node, versionFor(node.graph().model().info(), node.op()).value_or(INT64_MAX), inputs, results);
  if (!mayIgnoreAxis(call)) checkAxes(node, signature, types);
  applyRule(checkDtypeCodes, call);
  if (const Rule check = shapeCheckFor(signature)) applyRule(check, call);
  if (signature.find("auto_pad")) applyRule(checkWindow, call);
}

}  // namespace
}  // namespace graphmatch::onnx::inference

namespace graphmatch::onnx {

absl::Status checkNewCall(const Node& node, std::span<const Type> results) {
  const Signature* signature = builtinSignature(node.graph().model().info(), node.op());
  return guarded([&] {
    if (signature) inference::checkCall(node, *signature, results);
    return absl::OkStatus();
  });
}

}  // namespace graphmatch::onnx
