#include <algorithm>
#include <cmath>

#include "compute/math_calls.h"
#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

using calls::unary;

/// Before opset 7, `axis` says where the second operand's axes lie among those of the first.
Array secondOperand(Call& call, const Array& first) {
  Array second = call.tensor(1);
  if (!call.flag("broadcast") || !call.has("axis")) return second;
  return withTrailingAxes(second, first.rank() - axisOf(call, first));
}

template <const Binary& Function>
Datum binary(Call& call) {
  const Array first = call.tensor(0);
  return map(Function, first, secondOperand(call, first));
}

template <Relation Kind>
Datum comparison(Call& call) {
  const Array first = call.tensor(0);
  return compare(first, Kind, secondOperand(call, first));
}

/// Folds `function` over the operands. Floats are combined in f64.
Array combined(const Binary& function, const Arrays& operands) {
  if (operands.empty()) fail("there are no operands");
  Array total = operands[0].isReal() ? wide(operands[0]) : operands[0];
  for (const Array& operand : std::span(operands).subspan(1)) {
    requireSameDtype(operands[0], operand);
    total = map(function, total, castTo(operand, total.dtype));
  }
  return total;
}

template <const Binary& Function>
Datum variadic(Call& call) {
  const Arrays operands = call.tensors(0);
  const Array total = combined(Function, operands);
  return castTo(total, operands[0].dtype);
}

Datum meanOfOperands(Call& call) {
  const Arrays operands = call.tensors(0);
  const Array total = combined(kAdd, operands);
  return castTo(total / static_cast<double>(operands.size()), operands[0].dtype);
}

Datum power(Call& call) {
  const Array base = call.tensor(0);
  const Array exponent = secondOperand(call, base);
  const DType exact = base.isReal() || exponent.isReal() ? DType::F64 : DType::I64;
  return castTo(map(kPower, castTo(base, exact), castTo(exponent, exact)), base.dtype);
}

Datum clip(Call& call) {
  Array x = call.tensor(0);
  if (call.has("min")) x = map(kMaximum, x, reshape(castTo(call.tensor("min"), x.dtype), {}));
  if (call.has("max")) x = map(kMinimum, x, reshape(castTo(call.tensor("max"), x.dtype), {}));
  return x;
}

Datum isInf(Call& call) {
  const bool findsPositive = call.flag("detect_positive");
  const bool findsNegative = call.flag("detect_negative");
  const auto isFound = [&](double x) { return std::isinf(x) && (x > 0 ? findsPositive : findsNegative) ? 1.0 : 0.0; };
  return castTo(mapReals(wide(call.tensor(0)), isFound), DType::Bool);
}

Datum parametricRelu(Call& call) {
  constexpr int64_t kBroadcastsSlope = 7;
  const Array x = call.tensor(0);
  const Array slope = call.tensor(1);
  const bool isPerChannel = call.version() < kBroadcastsSlope && slope.rank() == 1 && slope.count() > 1 && x.rank() > 1;
  return leakyRelu(x, broadcastTo(isPerChannel ? perChannel(slope, x) : slope, x.dims));
}

Datum shrink(Call& call) {
  const double bias = call.real("bias");
  const double limit = call.real("lambd");
  const auto shrunk = [&](double x) { return std::abs(x) > limit ? x - std::copysign(1.0, x) * bias : 0; };
  return castTo(mapReals(wide(call.tensor(0)), shrunk), call.tensor(0).dtype);
}

Datum thresholdedRelu(Call& call) {
  const double threshold = call.real("alpha");
  return mapReals(call.tensor(0), [&](double x) { return x > threshold ? x : 0; });
}

Datum swish(Call& call) {
  const double alpha = call.real("alpha");
  return mapReals(call.tensor(0), [&](double x) { return x * kSigmoid.real(alpha * x); });
}

template <const Unary& Function>
Datum biasedActivation(Call& call) {
  const Array x = call.tensor(0);
  return castTo(map(Function, scaleAndShift(wide(x), std::nullopt, call.optionalTensor(1))), x.dtype);
}

Datum bitShift(Call& call) {
  const auto* shift = choose<const Binary*>(call, "direction", {{"LEFT", &kShiftLeft}, {"RIGHT", &kShiftRight}});
  return map(*shift, call.tensor(0), call.tensor(1));
}

Datum dropout(Call& call) {
  constexpr int64_t kHasBoolMask = 10;
  const Array x = call.tensor(0);
  const bool trains = call.flag("training_mode") || !call.flag("is_test", true);
  if (trains && call.real("ratio", 1) != 0) failUnknown("the draws of a dropout in training");
  call.ignore("ratio seed");
  const DType maskDtype = call.version() < kHasBoolMask ? x.dtype : DType::Bool;
  return Datum::several({x, broadcastTo(scalarOf(1, maskDtype), x.dims)});
}

Array castAs(Call& call, DType dtype) {
  if (dtype == DType::F8E8M0) failUnknown("a cast to f8e8m0");
  call.ignore("round_mode");
  const Array x = call.tensor(0);
  const bool saturates = call.flag("saturate", true) && isFloating(dtype) && bitsOf(dtype) <= 8;
  if (saturates) return castTo(clamp(wide(x), lowestOf(dtype), highestOf(dtype)), dtype);
  if (x.isReal() && isInteger(dtype) && bitsOf(dtype) < 8) failUnknown(cat("how a float rounds to ", nameOf(dtype)));
  return castTo(x, dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kElementwise[] = {
    {"Abs", unary<kAbs>},
    {"Acos", unary<kAcos>},
    {"Acosh", unary<kAcosh>},
    {"Asin", unary<kAsin>},
    {"Asinh", unary<kAsinh>},
    {"Atan", unary<kAtan>},
    {"Atanh", unary<kAtanh>},
    {"BitwiseNot", unary<kBitNot>},
    {"Ceil", unary<kCeil>},
    {"Cos", unary<kCos>},
    {"Cosh", unary<kCosh>},
    {"Erf", unary<kErf>},
    {"Exp", unary<kExp>},
    {"Floor", unary<kFloor>},
    {"HardSwish", unary<kHardswish>},
    {"Log", unary<kLog>},
    {"Mish", unary<kMish>},
    {"Neg", unary<kNegate>},
    {"Reciprocal", unary<kReciprocal>},
    {"Relu", unary<kRelu>},
    {"Round", unary<kRound>},
    {"Sigmoid", unary<kSigmoid>},
    {"Sign", unary<kSign>},
    {"Sin", unary<kSin>},
    {"Sinh", unary<kSinh>},
    {"Softplus", unary<kSoftplus>},
    {"Softsign", unary<kSoftsign>},
    {"Sqrt", unary<kSqrt>},
    {"Tan", unary<kTan>},
    {"Tanh", unary<kTanh>},

    {"Add", binary<kAdd>},
    {"Sub", binary<kSubtract>},
    {"Mul", binary<kMultiply>},
    {"Div", binary<kDivide>},
    {"And BitwiseAnd", binary<kBitAnd>},
    {"Or BitwiseOr", binary<kBitOr>},
    {"Xor BitwiseXor", binary<kBitXor>},
    {"Mod",
     [](Call& call) { return call.flag("fmod") ? binary<kTruncatedRemainder>(call) : binary<kFloorRemainder>(call); }},
    {"Pow", power},
    {"BitShift", bitShift},
    {"Sum", variadic<kAdd>},
    {"Min", variadic<kMinimum>},
    {"Max", variadic<kMaximum>},
    {"Mean", meanOfOperands},

    {"Equal", comparison<Relation::Equal>},
    {"Less", comparison<Relation::Less>},
    {"LessOrEqual", comparison<Relation::LessOrEqual>},
    {"Greater", comparison<Relation::Greater>},
    {"GreaterOrEqual", comparison<Relation::GreaterOrEqual>},
    {"Not", [](Call& call) -> Datum { return logicalNot(call.tensor(0)); }},
    {"IsNaN", [](Call& call) -> Datum { return isNan(call.tensor(0)); }},
    {"IsInf", isInf},
    {"Where", [](Call& call) -> Datum { return where(call.tensor(0), call.tensor(1), call.tensor(2)); }},

    {"Clip", clip},
    {"LeakyRelu", [](Call& call) -> Datum { return leakyRelu(call.tensor(0), call.tensor("alpha")); }},
    {"PRelu", parametricRelu},
    {"Elu", [](Call& call) -> Datum { return elu(call.tensor(0), call.real("alpha")); }},
    {"Selu", [](Call& call) -> Datum { return elu(call.tensor(0), call.real("alpha"), call.real("gamma")); }},
    {"Celu", [](Call& call) -> Datum { return elu(call.tensor(0), call.real("alpha"), 1, 1 / call.real("alpha")); }},
    {"HardSigmoid",
     [](Call& call) -> Datum { return hardSigmoid(call.tensor(0), call.real("alpha"), call.real("beta")); }},
    {"Gelu", [](Call& call) -> Datum { return gelu(call.tensor(0), call.text("approximate")); }},
    {"com.microsoft.Gelu com.microsoft.BiasGelu", biasedActivation<kErfGelu>},
    {"com.microsoft.FastGelu", biasedActivation<kTanhGelu>},
    {"Swish com.microsoft.QuickGelu", swish},
    {"Shrink", shrink},
    {"ThresholdedRelu", thresholdedRelu},
    {"Dropout", dropout},

    {"Cast", [](Call& call) -> Datum { return castAs(call, dtypeOf(call, "to")); }},
    {"CastLike", [](Call& call) -> Datum { return castAs(call, call.tensor(1).dtype); }},
    {"BitCast", [](Call& call) -> Datum { return reinterpret(call.tensor(0), dtypeOf(call, "to")); }},
};

}  // namespace

KernelRows elementwiseKernels() { return kElementwise; }

}  // namespace graphmatch::compute::onnx
