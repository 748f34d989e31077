#pragma once

#include <limits>

#include "compute/elementwise.h"

// The functions of numbers that frameworks have in common. Integers wrap, and dividing one by zero fails.
namespace graphmatch::compute {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

extern const Binary kAdd, kSubtract, kMultiply, kPower, kAtan2;

/// Integers round toward zero in `kDivide`, and all numbers do in `kTruncatedDivide`.
extern const Binary kDivide, kTruncatedDivide, kFloorDivide;

/// With the sign of the dividend, and with that of the divisor.
extern const Binary kTruncatedRemainder, kFloorRemainder;

/// NaN wins.
extern const Binary kMinimum, kMaximum;

/// On bools, the first three are the logical operators.
extern const Binary kBitAnd, kBitOr, kBitXor, kShiftLeft, kShiftRight;

/// Its second operand: what a plain scatter combines with.
extern const Binary kReplace;

/// `kRound` goes to the even neighbour at a half.
extern const Unary kNegate, kAbs, kSign, kFloor, kCeil, kRound, kTruncate, kBitNot;

extern const Unary kReciprocal, kSqrt, kExp, kLog, kErf;
extern const Unary kSin, kCos, kTan, kAsin, kAcos, kAtan, kSinh, kCosh, kTanh, kAsinh, kAcosh, kAtanh;
extern const Unary kRelu, kSigmoid, kSoftplus, kSoftsign, kSilu, kMish, kHardswish, kErfGelu, kTanhGelu;

/// `x` below zero becomes `slope * x`, and `alpha * (exp(x * inputScale) - 1)`. The ELU is then multiplied by `scale`.
Array leakyRelu(const Array& x, const Array& slope);
Array elu(const Array& x, double alpha, double scale = 1, double inputScale = 1);

/// `alpha * x + beta`, kept between 0 and 1.
Array hardSigmoid(const Array& x, double alpha, double beta);

/// By the name of its approximation: `none` or `tanh`.
Array gelu(const Array& x, std::string_view approximation);

}  // namespace graphmatch::compute
