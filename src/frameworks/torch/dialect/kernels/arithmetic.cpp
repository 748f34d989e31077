#include <algorithm>
#include <cmath>

#include "compute/math_calls.h"
#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

using calls::unary;

constexpr Unary kRsqrt = {[](double x) { return 1 / std::sqrt(x); }};
constexpr Unary kExp2 = {[](double x) { return std::exp2(x); }};
constexpr Unary kExpm1 = {[](double x) { return std::expm1(x); }};
constexpr Unary kLog2 = {[](double x) { return std::log2(x); }};
constexpr Unary kLog10 = {[](double x) { return std::log10(x); }};
constexpr Unary kLog1p = {[](double x) { return std::log1p(x); }};
constexpr Unary kErfc = {[](double x) { return std::erfc(x); }};
constexpr Unary kFraction = {[](double x) { return x - std::trunc(x); }};
constexpr Binary kHypot = {[](double a, double b) { return std::hypot(a, b); }};
constexpr Binary kCopySign = {[](double a, double b) { return std::copysign(a, b); }};

template <const Unary& Function>
Datum floatUnary(Call& call) {
  const Array x = call.tensor(0);
  return map(Function, castTo(x, floatFor(call, x.dtype)));
}

template <const Binary& Function, Integers Kind = Integers::Stay>
Datum binary(Call& call) {
  const Promoted x = promote(call, {0, 1}, Kind);
  return x.round(map(Function, x[0], x[1]));
}

/// `first + alpha * second`, or their difference.
template <const Binary& Function, int First = 0>
Datum withAlpha(Call& call) {
  const Promoted x = promote(call, {First, 1 - First});
  return x.round(map(Function, x[0], call.real("alpha") == 1 ? x[1] : x[1] * x.factor(call.tensor("alpha"))));
}

/// PyTorch rounds the quotient before it truncates it, so 1 / 0.1 is 10. If the divisor is a single number, it divides
/// 16-bit floats in f32.
Datum truncatedDivide(Call& call) {
  const Promoted x = promote(call, {0, 1});
  if (!isFloating(x.dtype)) return binary<kTruncatedDivide>(call);
  const DType quotientDtype = bitsOf(x.dtype) < 32 && x[1].count() == 1 ? DType::F32 : x.dtype;
  return x.round(map(kTruncate, castTo(x[0] / x[1], quotientDtype)));
}

Datum divide(Call& call) {
  const auto kernel = choose<Kernel>(
      call, "rounding_mode",
      {{"", binary<kDivide, Integers::BecomeFloats>}, {"floor", binary<kFloorDivide>}, {"trunc", truncatedDivide}});
  return kernel(call);
}

template <const Binary& Function, Integers Kind>
Datum addScaledPair(Call& call) {
  const Promoted x = promote(call, {0, 1, 2}, Kind);
  return x.round(x[0] + map(Function, x.factor(call.tensor("value")) * x[1], x[2]));
}

Datum interpolate(Call& call) {
  const Promoted x = promote(call, {0, 1, 2});
  return x.round(x[0] + x[2] * (x[1] - x[0]));
}

Datum square(Call& call) {
  const Array x = call.tensor(0);
  const Array numbers = x.dtype == DType::Bool ? castTo(x, DType::I64) : x;
  return numbers * numbers;
}

Datum sign(Call& call) {
  const Array x = call.tensor(0);
  return fillWhere(map(kSign, x), isNan(x), 0);
}

Datum roundToDecimals(Call& call) {
  const Array x = call.tensor(0);
  const double decimals = call.real("decimals");
  const DType exact = x.dtype == DType::F64 ? DType::F64 : DType::F32;
  const double power = std::pow(10, std::abs(decimals));
  requireReal(x);
  const Array numbers = castTo(x, exact);
  if (decimals < 0) return castTo(map(kRound, numbers / power) * power, x.dtype);
  return castTo(map(kRound, numbers * power) / power, x.dtype);
}

Datum bitwiseNot(Call& call) {
  const Array x = call.tensor(0);
  return x.dtype == DType::Bool ? logicalNot(x) : map(kBitNot, x);
}

/// Unlike arithmetic, these take a plain number in the common dtype.
Arrays inCommonDtype(Call& call, const Data& operands) {
  const DType dtype = promotedDtypeOf(call, operands);
  Arrays common;
  for (const Datum& operand : operands) common.push_back(castTo(operand.array, dtype));
  return common;
}

template <Relation Kind>
Datum comparison(Call& call) {
  const Arrays x = inCommonDtype(call, {call.datum(0), call.datum(1)});
  return compare(x[0], Kind, x[1]);
}

template <const Binary& Function>
Datum logical(Call& call) {
  return map(Function, castTo(call.tensor(0), DType::Bool), castTo(call.tensor(1), DType::Bool));
}

Datum clampBetween(Call& call) {
  Data operands = {call.datum(0)};
  if (call.has("min")) operands.push_back(call.datum("min"));
  if (call.has("max")) operands.push_back(call.datum("max"));
  const Arrays x = inCommonDtype(call, operands);
  const Array raised = call.has("min") ? map(kMaximum, x[0], x[1]) : x[0];
  return call.has("max") ? map(kMinimum, raised, x.back()) : raised;
}

Datum chooseWhere(Call& call) {
  const Arrays x = inCommonDtype(call, {call.datum(1), call.datum(2)});
  return where(call.tensor("condition"), x[0], x[1]);
}

Datum maskedFill(Call& call) {
  const Array x = call.tensor(0);
  return where(call.tensor("mask"), fillValueOf(call, "value", x.dtype), x);
}

Datum replaceNonFinite(Call& call) {
  const Array x = call.tensor(0);
  const double nan = call.real("nan", 0);
  const double highest = call.real("posinf", highestOf(x.dtype));
  const double lowest = call.real("neginf", lowestOf(x.dtype));
  if (!x.isReal()) return x;
  return mapReals(x, [&](double number) {
    if (std::isinf(number)) return number > 0 ? highest : lowest;
    return std::isnan(number) ? nan : number;
  });
}

Datum isFinite(Call& call) { return compare(map(kAbs, wide(call.tensor(0))), Relation::Less, kInfinity); }

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kArithmetic[] = {
    {"abs", unary<kAbs>},
    {"neg", unary<kNegate>},
    {"floor", unary<kFloor>},
    {"ceil", unary<kCeil>},
    {"round", unary<kRound>},
    {"trunc", unary<kTruncate>},
    {"frac", unary<kFraction>},
    {"round.decimals", roundToDecimals},
    {"sign sgn", sign},
    {"square", square},
    {"nan_to_num", replaceNonFinite},

    {"reciprocal", floatUnary<kReciprocal>},
    {"sqrt", floatUnary<kSqrt>},
    {"rsqrt", floatUnary<kRsqrt>},
    {"exp", floatUnary<kExp>},
    {"exp2", floatUnary<kExp2>},
    {"expm1", floatUnary<kExpm1>},
    {"log", floatUnary<kLog>},
    {"log2", floatUnary<kLog2>},
    {"log10", floatUnary<kLog10>},
    {"log1p", floatUnary<kLog1p>},
    {"erf", floatUnary<kErf>},
    {"erfc", floatUnary<kErfc>},
    {"sin", floatUnary<kSin>},
    {"cos", floatUnary<kCos>},
    {"tan", floatUnary<kTan>},
    {"asin", floatUnary<kAsin>},
    {"acos", floatUnary<kAcos>},
    {"atan", floatUnary<kAtan>},
    {"sinh", floatUnary<kSinh>},
    {"cosh", floatUnary<kCosh>},
    {"tanh", floatUnary<kTanh>},
    {"asinh", floatUnary<kAsinh>},
    {"acosh", floatUnary<kAcosh>},
    {"atanh", floatUnary<kAtanh>},
    {"sigmoid", floatUnary<kSigmoid>},

    {"add.Tensor add.Scalar", withAlpha<kAdd>},
    {"sub.Tensor sub.Scalar", withAlpha<kSubtract>},
    {"rsub.Tensor rsub.Scalar", withAlpha<kSubtract, 1>},
    {"mul.Tensor mul.Scalar", binary<kMultiply>},
    {"div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode true_divide.Tensor true_divide.Scalar", divide},
    {"floor_divide floor_divide.Scalar", binary<kFloorDivide>},
    {"fmod.Tensor fmod.Scalar", binary<kTruncatedRemainder>},
    {"remainder.Tensor remainder.Scalar remainder.Scalar_Tensor", binary<kFloorRemainder>},
    {"pow.Tensor_Tensor pow.Tensor_Scalar pow.Scalar", binary<kPower>},
    {"minimum min.other", binary<kMinimum>},
    {"maximum max.other", binary<kMaximum>},
    {"atan2", binary<kAtan2, Integers::BecomeFloats>},
    {"hypot", binary<kHypot>},
    {"copysign.Tensor copysign.Scalar", binary<kCopySign, Integers::BecomeFloats>},
    {"addcmul", addScaledPair<kMultiply, Integers::Stay>},
    {"addcdiv", addScaledPair<kDivide, Integers::BecomeFloats>},
    {"lerp.Scalar lerp.Tensor", interpolate},
    {"clamp clamp.Tensor clip clip.Tensor clamp_min clamp_min.Tensor clamp_max clamp_max.Tensor", clampBetween},

    {"bitwise_not", bitwiseNot},
    {"bitwise_and.Tensor bitwise_and.Scalar __and__.Tensor __and__.Scalar", binary<kBitAnd>},
    {"bitwise_or.Tensor bitwise_or.Scalar __or__.Tensor __or__.Scalar", binary<kBitOr>},
    {"bitwise_xor.Tensor bitwise_xor.Scalar __xor__.Tensor __xor__.Scalar", binary<kBitXor>},
    {"bitwise_left_shift.Tensor bitwise_left_shift.Tensor_Scalar __lshift__.Tensor __lshift__.Scalar",
     binary<kShiftLeft>},
    {"bitwise_right_shift.Tensor bitwise_right_shift.Tensor_Scalar __rshift__.Tensor __rshift__.Scalar",
     binary<kShiftRight>},

    {"eq.Tensor eq.Scalar", comparison<Relation::Equal>},
    {"ne.Tensor ne.Scalar", comparison<Relation::Unequal>},
    {"lt.Tensor lt.Scalar", comparison<Relation::Less>},
    {"le.Tensor le.Scalar", comparison<Relation::LessOrEqual>},
    {"gt.Tensor gt.Scalar", comparison<Relation::Greater>},
    {"ge.Tensor ge.Scalar", comparison<Relation::GreaterOrEqual>},
    {"logical_and", logical<kBitAnd>},
    {"logical_or", logical<kBitOr>},
    {"logical_xor", logical<kBitXor>},
    {"logical_not", [](Call& call) -> Datum { return logicalNot(call.tensor(0)); }},
    {"isnan", [](Call& call) -> Datum { return isNan(call.tensor(0)); }},
    {"isinf", [](Call& call) -> Datum { return isInfinite(call.tensor(0)); }},
    {"isfinite", isFinite},
    {"where.self where.ScalarOther where.ScalarSelf where.Scalar", chooseWhere},
    {"masked_fill.Scalar masked_fill.Tensor", maskedFill},
};

}  // namespace

KernelRows arithmeticKernels() { return kArithmetic; }

}  // namespace graphmatch::compute::aten
