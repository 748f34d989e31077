#include "pattern/arithmetic.h"

#include <cmath>

#include "base/failure.h"
#include "compute/functions.h"
#include "compute/recipe.h"
#include "compute/rounding.h"
#include "ir/elements.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"

namespace graphmatch {
namespace {

using compute::Arrays;
using compute::Binary;
using compute::Relation;

[[noreturn]] void failWithoutResult(int64_t a, std::string_view op, int64_t b) {
  fail(a, ' ', op, ' ', b, " has no 64-bit integer result");
}

int64_t checkedSum(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) failWithoutResult(a, "+", b);
  return result;
}

int64_t checkedDifference(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_sub_overflow(a, b, &result)) failWithoutResult(a, "-", b);
  return result;
}

int64_t checkedProduct(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) failWithoutResult(a, "*", b);
  return result;
}

int64_t checkedQuotient(int64_t a, int64_t b) {
  if (b == 0 || (b == -1 && a == INT64_MIN)) failWithoutResult(a, "//", b);
  return compute::kFloorDivide.integer(a, b);
}

constexpr Binary kExactDifference = {[](double a, double b) { return a - b; }, checkedDifference};
constexpr Binary kRealQuotient = {[](double a, double b) { return a / b; }};
constexpr Binary kExactQuotient = {[](double a, double b) { return compute::kFloorDivide.real(a, b); },
                                   checkedQuotient};
constexpr Binary kRealPower = {[](double a, double b) { return std::pow(a, b); }};

const Binary& functionNamed(std::string_view op) {
  if (op == "+") return kExactSum;
  if (op == "-") return kExactDifference;
  if (op == "*") return kExactProduct;
  if (op == "/") return kRealQuotient;
  return op == "//" ? kExactQuotient : kRealPower;
}

Relation relationNamed(std::string_view op) {
  if (op == "==") return Relation::Equal;
  if (op == "!=") return Relation::Unequal;
  if (op == "<") return Relation::Less;
  if (op == "<=") return Relation::LessOrEqual;
  return op == ">" ? Relation::Greater : Relation::GreaterOrEqual;
}

/// The dtype that holds both, where a plain number yields to a tensor of its own family.
DType commonDtype(const Tensor& a, bool aIsNumber, const Tensor& b, bool bIsNumber) {
  if (isFloating(a.dtype) != isFloating(b.dtype)) return isFloating(a.dtype) ? a.dtype : b.dtype;
  if (aIsNumber || bIsNumber) return aIsNumber ? b.dtype : a.dtype;
  if (a.dtype != b.dtype && isFloating(a.dtype) && bitsOf(a.dtype) == bitsOf(b.dtype)) return DType::F32;
  return bitsOf(a.dtype) >= bitsOf(b.dtype) ? a.dtype : b.dtype;
}

bool isPlainNumber(const Term& term) { return term.isNumberOrBool() || term.is(Term::Kind::Opaque); }

/// A plain number is compared at the precision of the constant on the `other` side.
Tensor comparand(Evaluator& evaluator, const Term& term, const Term& other) {
  const Tensor* constant = evaluator.contentOf(other);
  if (!term.is(Term::Kind::Float) || !constant) return orFail(evaluator.toTensor(term));
  return tensorOfNumber(Term::floating(roundedTo(constant->dtype, term.asFloat())));
}

}  // namespace

constinit const Binary kExactSum = {[](double a, double b) { return a + b; }, checkedSum};
constinit const Binary kExactProduct = {[](double a, double b) { return a * b; }, checkedProduct};

Term applyArithmetic(Evaluator& evaluator, std::string_view op, const Term& a, const Term& b) {
  const Term result = combineElements(evaluator, functionNamed(op), a, b);
  if (op != "**" || !a.is(Term::Kind::Int) || !b.is(Term::Kind::Int)) return result;
  const double size = std::abs(result.asFloat());
  const bool onlyFitsInteger = size >= kEndOfExactDoubles && size < 0x1p63;
  return onlyFitsInteger ? Term::integer(compute::kPower.integer(a.asInt(), b.asInt())) : result;
}

Term combineElements(Evaluator& evaluator, const Binary& function, const Term& a, const Term& b) {
  if (isPlainNumber(a) && isPlainNumber(b)) {
    const Term x = orFail(evaluator.toNumber(a));
    const Term y = orFail(evaluator.toNumber(b));
    const bool areIntegers = !x.is(Term::Kind::Float) && !y.is(Term::Kind::Float);
    if (areIntegers && function.integer) return Term::integer(function.integer(x.asInt(), y.asInt()));
    return Term::floating(function.real(x.asFloat(), y.asFloat()));
  }
  const Tensor x = orFail(evaluator.toTensor(a));
  const Tensor y = orFail(evaluator.toTensor(b));
  DType dtype = commonDtype(x, !evaluator.contentOf(a), y, !evaluator.contentOf(b));
  if (!function.integer && !isFloating(dtype)) dtype = DType::F32;
  const auto apply = [function, isReal = isFloating(dtype)](const Arrays& numbers) {
    return isReal ? map(function, asReals(numbers[0]), asReals(numbers[1])) : map(function, numbers[0], numbers[1]);
  };
  return evaluator.scratch().tensor(compute::mapTensors({x, y}, dtype, apply));
}

Term compareElements(Evaluator& evaluator, std::string_view op, const Term& a, const Term& b) {
  const auto apply = [relation = relationNamed(op)](const Arrays& numbers) {
    if (numbers[0].dtype == numbers[1].dtype) return compare(numbers[0], relation, numbers[1]);
    return compare(asReals(numbers[0]), relation, asReals(numbers[1]));
  };
  return evaluator.scratch().tensor(
      compute::mapTensors({comparand(evaluator, a, b), comparand(evaluator, b, a)}, DType::Bool, apply));
}

}  // namespace graphmatch
