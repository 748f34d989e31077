#include <cmath>

#include "base/status.h"
#include "pattern/evaluator.h"
#include "pattern/tensor_math.h"

namespace graphmatch {
namespace {

using RealOperation = double (*)(double, double);

RealOperation realOperation(std::string_view op) {
  if (op == "+") return [](double a, double b) { return a + b; };
  if (op == "-") return [](double a, double b) { return a - b; };
  if (op == "*") return [](double a, double b) { return a * b; };
  if (op == "/") return [](double a, double b) { return a / b; };
  if (op == "//") return [](double a, double b) { return std::floor(a / b); };
  return [](double a, double b) { return std::pow(a, b); };
}

std::optional<int64_t> floorDivide(int64_t a, int64_t b) {
  if (b == 0 || (b == -1 && a == INT64_MIN)) return std::nullopt;
  const bool isNegative = (a < 0) != (b < 0);
  const bool wasRoundedUp = isNegative && a % b != 0;
  return wasRoundedUp ? a / b - 1 : a / b;
}

/// Nothing if the result is undefined or overflows.
std::optional<int64_t> integerResult(std::string_view op, int64_t a, int64_t b) {
  if (op == "//") return floorDivide(a, b);
  int64_t result = 0;
  bool overflows = false;
  if (op == "+") {
    overflows = __builtin_add_overflow(a, b, &result);
  } else if (op == "-") {
    overflows = __builtin_sub_overflow(a, b, &result);
  } else {
    overflows = __builtin_mul_overflow(a, b, &result);
  }
  return overflows ? std::nullopt : std::optional(result);
}

absl::StatusOr<Term> applyToIntegers(std::string_view op, int64_t a, int64_t b) {
  const std::optional<int64_t> result = integerResult(op, a, b);
  if (!result) return invalid(a, ' ', op, ' ', b, " has no 64-bit integer result");
  return Term::integer(*result);
}

/// The dtype that holds both, where a plain number yields to a tensor of its own family.
DType commonDtype(const Tensor& a, bool aIsNumber, const Tensor& b, bool bIsNumber) {
  if (isFloating(a.dtype) != isFloating(b.dtype)) return isFloating(a.dtype) ? a.dtype : b.dtype;
  if (aIsNumber || bIsNumber) return aIsNumber ? b.dtype : a.dtype;
  if (a.dtype != b.dtype && isFloating(a.dtype) && bitsOf(a.dtype) == bitsOf(b.dtype)) return DType::F32;
  return bitsOf(a.dtype) >= bitsOf(b.dtype) ? a.dtype : b.dtype;
}

bool isPlainNumber(const Term& term) { return term.isNumberOrBool() || term.is(Term::Kind::Opaque); }

}  // namespace

absl::StatusOr<Term> applyArithmetic(Evaluator& evaluator, std::string_view op, const Term& a, const Term& b) {
  const bool keepsIntegers = op != "/" && op != "**";
  if (isPlainNumber(a) && isPlainNumber(b)) {
    GM_ASSIGN_OR_RETURN(const Term x, evaluator.toNumber(a));
    GM_ASSIGN_OR_RETURN(const Term y, evaluator.toNumber(b));
    const bool integers = !x.is(Term::Kind::Float) && !y.is(Term::Kind::Float);
    if (integers && keepsIntegers) return applyToIntegers(op, x.asInt(), y.asInt());
    return Term::floating(realOperation(op)(x.asFloat(), y.asFloat()));
  }
  GM_ASSIGN_OR_RETURN(const Tensor x, evaluator.toTensor(a));
  GM_ASSIGN_OR_RETURN(const Tensor y, evaluator.toTensor(b));
  DType dtype = commonDtype(x, !evaluator.contentOf(a), y, !evaluator.contentOf(b));
  if (!keepsIntegers && !isFloating(dtype)) dtype = DType::F32;
  GM_ASSIGN_OR_RETURN(Tensor result, zipTensors(x, y, dtype, realOperation(op)));
  return evaluator.scratch().tensor(std::move(result));
}

}  // namespace graphmatch
