#include "compute/functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/failure.h"
#include "compute/rounding.h"

namespace graphmatch::compute {
namespace {

// Unsigned arithmetic wraps where signed would be undefined.
int64_t wrappingSum(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) + b); }
int64_t wrappingDifference(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) - b); }
int64_t wrappingProduct(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) * b); }
int64_t wrappingNegation(int64_t a) { return wrappingDifference(0, a); }
int64_t sameInteger(int64_t a) { return a; }

template <typename Integer>
Integer divisor(Integer b) {
  if (b == 0) fail("an integer is divided by zero");
  return b;
}

int64_t truncatedQuotient(int64_t a, int64_t b) { return b == -1 ? wrappingNegation(a) : a / divisor(b); }
int64_t truncatedRest(int64_t a, int64_t b) { return b == -1 ? 0 : a % divisor(b); }
uint64_t unsignedQuotient(uint64_t a, uint64_t b) { return a / divisor(b); }
uint64_t unsignedRest(uint64_t a, uint64_t b) { return a % divisor(b); }

template <typename Number>
bool wasRoundedUp(Number rest, Number b) {
  return rest != 0 && (rest < 0) != (b < 0);
}

int64_t floorQuotient(int64_t a, int64_t b) {
  return truncatedQuotient(a, b) - (wasRoundedUp(truncatedRest(a, b), b) ? 1 : 0);
}

int64_t floorRest(int64_t a, int64_t b) {
  const int64_t rest = truncatedRest(a, b);
  return wasRoundedUp(rest, b) ? rest + b : rest;
}

double floorRealRest(double a, double b) {
  const double rest = std::fmod(a, b);
  return wasRoundedUp(rest, b) ? rest + b : rest;
}

/// Exact even where `a / b` rounds up to a whole number.
double floorRealQuotient(double a, double b) {
  if (b == 0) return a / b;
  const double rest = std::fmod(a, b);
  return std::round((a - rest) / b) - (wasRoundedUp(rest, b) ? 1 : 0);
}

int64_t integerPower(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t power = 1;
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) power = wrappingProduct(power, base);
    base = wrappingProduct(base, base);
  }
  return power;
}

bool isShift(int64_t count) { return count >= 0 && count < 64; }

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double softplusOf(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

double tanhGeluOf(double x) {
  constexpr double kCubic = 0.044715;
  const double inner = std::numbers::sqrt2 * std::numbers::inv_sqrtpi * (x + kCubic * x * x * x);
  return 0.5 * x * (1 + std::tanh(inner));
}

}  // namespace

constinit const Binary kAdd = {[](double a, double b) { return a + b; }, wrappingSum};
constinit const Binary kSubtract = {[](double a, double b) { return a - b; }, wrappingDifference};
constinit const Binary kMultiply = {[](double a, double b) { return a * b; }, wrappingProduct};
constinit const Binary kPower = {[](double a, double b) { return b == 2 ? a * a : std::pow(a, b); }, integerPower};
constinit const Binary kAtan2 = {[](double a, double b) { return std::atan2(a, b); }};
constinit const Binary kDivide = {[](double a, double b) { return a / b; }, truncatedQuotient, unsignedQuotient};
constinit const Binary kTruncatedDivide = {[](double a, double b) { return std::trunc(a / b); }, truncatedQuotient,
                                           unsignedQuotient};
constinit const Binary kFloorDivide = {floorRealQuotient, floorQuotient, unsignedQuotient};
constinit const Binary kTruncatedRemainder = {[](double a, double b) { return std::fmod(a, b); }, truncatedRest,
                                              unsignedRest};
constinit const Binary kFloorRemainder = {floorRealRest, floorRest, unsignedRest};

constinit const Binary kMinimum = {[](double a, double b) { return std::isnan(b) ? b : std::min(a, b); },
                                   [](int64_t a, int64_t b) { return std::min(a, b); },
                                   [](uint64_t a, uint64_t b) { return std::min(a, b); }};
constinit const Binary kMaximum = {[](double a, double b) { return std::isnan(b) ? b : std::max(a, b); },
                                   [](int64_t a, int64_t b) { return std::max(a, b); },
                                   [](uint64_t a, uint64_t b) { return std::max(a, b); }};

constinit const Binary kBitAnd = {nullptr, [](int64_t a, int64_t b) { return a & b; }};
constinit const Binary kBitOr = {nullptr, [](int64_t a, int64_t b) { return a | b; }};
constinit const Binary kBitXor = {nullptr, [](int64_t a, int64_t b) { return a ^ b; }};
constinit const Binary kShiftLeft = {nullptr, [](int64_t a, int64_t b) { return isShift(b) ? a << b : 0; }};
constinit const Binary kShiftRight = {nullptr, [](int64_t a, int64_t b) { return a >> (isShift(b) ? b : 63); },
                                      [](uint64_t a, uint64_t b) { return b < 64 ? a >> b : 0; }};
constinit const Binary kReplace = {[](double /*a*/, double b) { return b; },
                                   [](int64_t /*a*/, int64_t b) { return b; }};

constinit const Unary kNegate = {[](double x) { return -x; }, wrappingNegation};
constinit const Unary kAbs = {[](double x) { return std::abs(x); },
                              [](int64_t x) { return x < 0 ? wrappingNegation(x) : x; }};
constinit const Unary kSign = {[](double x) { return std::abs(x) > 0 ? std::copysign(1.0, x) : x; },
                               [](int64_t x) { return std::clamp<int64_t>(x, -1, 1); }};
constinit const Unary kFloor = {[](double x) { return std::floor(x); }, sameInteger};
constinit const Unary kCeil = {[](double x) { return std::ceil(x); }, sameInteger};
constinit const Unary kRound = {[](double x) { return std::nearbyint(x); }, sameInteger};
constinit const Unary kTruncate = {[](double x) { return std::trunc(x); }, sameInteger};
constinit const Unary kBitNot = {nullptr, [](int64_t x) { return ~x; }};

constinit const Unary kReciprocal = {[](double x) { return 1 / x; }};
constinit const Unary kSqrt = {[](double x) { return std::sqrt(x); }};
constinit const Unary kExp = {[](double x) { return std::exp(x); }};
constinit const Unary kLog = {[](double x) { return std::log(x); }};
constinit const Unary kErf = {[](double x) { return std::erf(x); }};
constinit const Unary kSin = {[](double x) { return std::sin(x); }};
constinit const Unary kCos = {[](double x) { return std::cos(x); }};
constinit const Unary kTan = {[](double x) { return std::tan(x); }};
constinit const Unary kAsin = {[](double x) { return std::asin(x); }};
constinit const Unary kAcos = {[](double x) { return std::acos(x); }};
constinit const Unary kAtan = {[](double x) { return std::atan(x); }};
constinit const Unary kSinh = {[](double x) { return std::sinh(x); }};
constinit const Unary kCosh = {[](double x) { return std::cosh(x); }};
constinit const Unary kTanh = {[](double x) { return std::tanh(x); }};
constinit const Unary kAsinh = {[](double x) { return std::asinh(x); }};
constinit const Unary kAcosh = {[](double x) { return std::acosh(x); }};
constinit const Unary kAtanh = {[](double x) { return std::atanh(x); }};

constinit const Unary kRelu = {[](double x) { return std::max(x, 0.0); },
                               [](int64_t x) { return std::max<int64_t>(x, 0); }};
constinit const Unary kSigmoid = {logistic};
constinit const Unary kSoftplus = {softplusOf};
constinit const Unary kSoftsign = {[](double x) { return x / (1 + std::abs(x)); }};
constinit const Unary kSilu = {[](double x) { return x * logistic(x); }};
constinit const Unary kMish = {[](double x) { return x * std::tanh(softplusOf(x)); }};
constinit const Unary kHardswish = {[](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }};
constinit const Unary kErfGelu = {[](double x) { return 0.5 * x * std::erfc(-x / std::numbers::sqrt2); }};
constinit const Unary kTanhGelu = {tanhGeluOf};

Array leakyRelu(const Array& x, const Array& slope) {
  const Array below = x.isReal() ? castTo(wide(x) * wide(slope), x.dtype) : x * slope;
  return where(compare(x, Relation::Less, 0), below, x);
}

Array elu(const Array& x, double alpha, double scale, double inputScale) {
  return mapReals(
      x, [=](double number) { return scale * (number > 0 ? number : alpha * std::expm1(number * inputScale)); });
}

Array hardSigmoid(const Array& x, double alpha, double beta) {
  return mapReals(x, [=](double number) { return std::clamp(alpha * number + beta, 0.0, 1.0); });
}

Array gelu(const Array& x, std::string_view approximation) {
  if (approximation != "none" && approximation != "tanh") failUnknown(cat("the approximation ", quote(approximation)));
  return map(approximation == "tanh" ? kTanhGelu : kErfGelu, x);
}

}  // namespace graphmatch::compute
