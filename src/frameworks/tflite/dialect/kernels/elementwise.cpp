#include "compute/math_calls.h"
#include "frameworks/tflite/dialect/kernels/table.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::compute::tflite {
namespace {

template <const Binary& Function>
Datum binary(Call& call) {
  const Array result = map(Function, call.tensor(0), call.tensor(1));
  return activated(call, result, result.dtype);
}

Datum dequantise(Call& call) {
  if (call.node().operands().empty()) failUnknown("this operator on a literal");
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
    {"ABS", calls::unary<kAbs>},
    {"CEIL", calls::unary<kCeil>},
    {"COS", calls::unary<kCos>},
    {"EXP", calls::unary<kExp>},
    {"FLOOR", calls::unary<kFloor>},
    {"HARD_SWISH", calls::unary<kHardswish>},
    {"LOG", calls::unary<kLog>},
    {"LOGISTIC", calls::unary<kSigmoid>},
    {"NEG", calls::unary<kNegate>},
    {"RELU", calls::unary<kRelu>},
    {"ROUND", calls::unary<kRound>},
    {"SIGN", calls::unary<kSign>},
    {"SIN", calls::unary<kSin>},
    {"SQRT", calls::unary<kSqrt>},
    {"TANH", calls::unary<kTanh>},
    {"RSQRT", calls::reciprocalRoot},
    {"RELU6", calls::clamped<0, 6>},
    {"RELU_0_TO_1", calls::clamped<0, 1>},
    {"RELU_N1_TO_1", calls::clamped<-1, 1>},
    {"LEAKY_RELU", calls::leaky},
    {"PRELU", [](Call& call) -> Datum { return leakyRelu(call.tensor(0), call.tensor(1)); }},
    {"ELU", calls::exponentialLinear},
    {"GELU", [](Call& call) -> Datum { return gelu(call.tensor(0), call.flag("approximate") ? "tanh" : "none"); }},
    {"SQUARE", calls::squared},
    {"LOGICAL_NOT", calls::negated},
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
    {"SQUARED_DIFFERENCE", calls::squaredDifference},
    {"ADD_N", calls::sumOfOperands},
    {"EQUAL", calls::comparison<Relation::Equal>},
    {"NOT_EQUAL", calls::comparison<Relation::Unequal>},
    {"LESS", calls::comparison<Relation::Less>},
    {"LESS_EQUAL", calls::comparison<Relation::LessOrEqual>},
    {"GREATER", calls::comparison<Relation::Greater>},
    {"GREATER_EQUAL", calls::comparison<Relation::GreaterOrEqual>},
    {"SELECT", calls::selectRows},
    {"SELECT_V2", calls::selected},
    {"CAST", [](Call& call) -> Datum { return castTo(call.tensor(0), call.dtypeOfResult()); }},
    {"DEQUANTIZE", dequantise},
    {"DENSIFY", [](Call& call) -> Datum { return call.tensor(0); }},
};

}  // namespace

KernelRows elementwiseKernels() { return kElementwise; }

}  // namespace graphmatch::compute::tflite
