#include "frameworks/tflite/dialect/kernels/table.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::compute::tflite {
namespace {

template <const Unary& Function>
Datum unary(Call& call) {
  return map(Function, call.tensor(0));
}

template <const Binary& Function>
Datum binary(Call& call) {
  const Array result = map(Function, call.tensor(0), call.tensor(1));
  return activated(call, result, result.dtype);
}

template <Relation Kind>
Datum comparison(Call& call) {
  return compare(call.tensor(0), Kind, call.tensor(1));
}

template <int Low, int High>
Datum clamped(Call& call) {
  return clamp(call.tensor(0), Low, High);
}

Datum reciprocalRoot(Call& call) {
  const Array x = call.tensor(0);
  requireReal(x);
  return castTo(map(kReciprocal, map(kSqrt, wide(x))), x.dtype);
}

Datum squaredDifference(Call& call) {
  const Array difference = call.tensor(0) - call.tensor(1);
  return difference * difference;
}

Datum sumOfOperands(Call& call) {
  const Arrays operands = call.tensors(0);
  if (operands.empty()) fail("there are no operands");
  Array total = operands[0];
  for (const Array& operand : std::span(operands).subspan(1)) total = total + operand;
  return total;
}

Datum leaky(Call& call) {
  const Array x = call.tensor(0);
  return leakyRelu(x, scalarOf(call.real("alpha"), x.dtype));
}

/// A condition that is a vector picks along the first axis.
Datum selectRows(Call& call) {
  const Array x = call.tensor("x");
  return where(withTrailingAxes(call.tensor("condition"), x.rank()), x, call.tensor("y"));
}

Datum dequantise(Call& call) {
  const Array x = call.tensor(0);
  const Quantisation* quantisation = call.node().operands().front()->type().quantisation.get();
  if (!quantisation) requireReal(x);
  if (!quantisation) return castTo(x, DType::F32);
  if (!quantisation->scheme.empty()) failUnknown(cat(printable(quantisation->scheme), " quantisation"));
  const auto perChannel = [&](const Tensor& numbers) {
    const Array vector = wide(arrayOf(numbers));
    return vector.count() == 1 ? reshape(vector, {})
                               : alongAxis(vector, axisIn(quantisation->axis, x.rank()), x.rank());
  };
  return castTo((wide(x) - perChannel(quantisation->zeroPoints)) * perChannel(quantisation->scales), DType::F32);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kElementwise[] = {
    {"ABS", unary<kAbs>},
    {"CEIL", unary<kCeil>},
    {"COS", unary<kCos>},
    {"EXP", unary<kExp>},
    {"FLOOR", unary<kFloor>},
    {"HARD_SWISH", unary<kHardswish>},
    {"LOG", unary<kLog>},
    {"LOGISTIC", unary<kSigmoid>},
    {"NEG", unary<kNegate>},
    {"RELU", unary<kRelu>},
    {"ROUND", unary<kRound>},
    {"SIGN", unary<kSign>},
    {"SIN", unary<kSin>},
    {"SQRT", unary<kSqrt>},
    {"TANH", unary<kTanh>},
    {"RSQRT", reciprocalRoot},
    {"RELU6", clamped<0, 6>},
    {"RELU_0_TO_1", clamped<0, 1>},
    {"RELU_N1_TO_1", clamped<-1, 1>},
    {"LEAKY_RELU", leaky},
    {"PRELU", [](Call& call) -> Datum { return leakyRelu(call.tensor(0), call.tensor(1)); }},
    {"ELU", [](Call& call) -> Datum { return elu(call.tensor(0), 1); }},
    {"GELU", [](Call& call) -> Datum { return gelu(call.tensor(0), call.flag("approximate") ? "tanh" : "none"); }},
    {"SQUARE", [](Call& call) -> Datum { return call.tensor(0) * call.tensor(0); }},
    {"LOGICAL_NOT", [](Call& call) -> Datum { return logicalNot(call.tensor(0)); }},
    {"ADD", binary<kAdd>},
    {"SUB", binary<kSubtract>},
    {"MUL", binary<kMultiply>},
    {"DIV", binary<kDivide>},
    {"FLOOR_DIV", binary<kFloorDivide>},
    {"FLOOR_MOD", binary<kFloorRemainder>},
    {"POW", binary<kPower>},
    {"ATAN2", binary<kAtan2>},
    {"MAXIMUM", binary<kMaximum>},
    {"MINIMUM", binary<kMinimum>},
    {"LOGICAL_AND", binary<kBitAnd>},
    {"LOGICAL_OR", binary<kBitOr>},
    {"BITWISE_XOR", binary<kBitXor>},
    {"SQUARED_DIFFERENCE", squaredDifference},
    {"ADD_N", sumOfOperands},
    {"EQUAL", comparison<Relation::Equal>},
    {"NOT_EQUAL", comparison<Relation::Unequal>},
    {"LESS", comparison<Relation::Less>},
    {"LESS_EQUAL", comparison<Relation::LessOrEqual>},
    {"GREATER", comparison<Relation::Greater>},
    {"GREATER_EQUAL", comparison<Relation::GreaterOrEqual>},
    {"SELECT", selectRows},
    {"SELECT_V2", [](Call& call) -> Datum { return where(call.tensor(0), call.tensor(1), call.tensor(2)); }},
    {"CAST", [](Call& call) -> Datum { return castTo(call.tensor(0), dtypeOfResult(call)); }},
    {"DEQUANTIZE", dequantise},
    {"DENSIFY", [](Call& call) -> Datum { return call.tensor(0); }},
};

}  // namespace

KernelRows elementwiseKernels() { return kElementwise; }

}  // namespace graphmatch::compute::tflite
