#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/assembly.h"
#include "compute/functions.h"
#include "compute/recipe.h"
#include "compute/rounding.h"
#include "compute/views.h"
#include "graphmatch/base/limits.h"
#include "pattern/arithmetic.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"
#include "pattern/functions.h"

namespace graphmatch {
namespace {

using compute::Array;
using compute::Axes;
using compute::Reduction;
using Arguments = std::span<const Term>;
using Result = absl::StatusOr<Term>;

/// A plain number becomes an integer, as in Python, and a constant keeps its dtype.
template <const compute::Unary& Rounding>
Result toWhole(Evaluator& evaluator, Arguments arguments) {
  if (arguments[0].is(Term::Kind::Float))
    return Term::integer(map(Rounding, Array::ofReal(arguments[0].asFloat())).integer());
  if (arguments[0].is(Term::Kind::Int)) return arguments[0];
  const Tensor x = orFail(evaluator.toTensor(arguments[0]));
  const auto apply = [](const compute::Arrays& numbers) { return map(Rounding, numbers[0]); };
  return evaluator.scratch().tensor(compute::mapTensors({x}, x.dtype, apply));
}

Result clampFunction(Evaluator& evaluator, Arguments arguments) {
  Term x = arguments[0];
  if (!arguments[1].isNone()) x = combineElements(evaluator, compute::kMaximum, x, arguments[1]);
  if (arguments.size() > 2 && !arguments[2].isNone())
    x = combineElements(evaluator, compute::kMinimum, x, arguments[2]);
  return x;
}

/// The arguments of a reduction: the operand, and then perhaps its axes and whether to keep them.
class Reduced {
 public:
  Reduced(Evaluator& evaluator, Arguments arguments)
      : evaluator_(evaluator), operand_(orFail(evaluator.toTensor(arguments[0]))) {
    const size_t rank = operand_.dims.size();
    if (arguments.size() == 1) {
      axes_ = compute::axesBetween(0, rank);
      givesNumber_ = !evaluator.contentOf(arguments[0]);
      return;
    }
    axes_ = compute::axesIn(
        orFail(evaluator.toIntegers(arguments[1].isNumber() ? Term::list(arguments.subspan(1, 1)) : arguments[1])),
        rank);
    keepsAxes_ = arguments.size() > 2 && orFail(evaluator.toInteger(arguments[2])) != 0;
  }

  Term total(Reduction reduction, const compute::Binary& combine) const {
    const bool widens = !isFloating(operand_.dtype) && (reduction == Reduction::Sum || reduction == Reduction::Product);
    return finish(
        reduceTensor(widens ? compute::castTensor(operand_, DType::I64) : operand_, axes_, reduction, combine));
  }

  Term truth(Reduction reduction) const {
    // It counts the elements that would decide the answer. A minimum or a maximum would fail on an empty tensor.
    const bool isAll = reduction == Reduction::Minimum;
    const auto marks = [isAll](const compute::Arrays& x) {
      return isAll ? logicalNot(x[0]) : castTo(x[0], DType::Bool);
    };
    const auto verdict = [isAll](const compute::Arrays& count) {
      return isAll ? logicalNot(count[0]) : castTo(count[0], DType::Bool);
    };
    const Tensor counts =
        reduceTensor(compute::mapTensors({operand_}, DType::I64, marks), axes_, Reduction::Sum, kExactSum);
    const Term flags = finish(compute::mapTensors({counts}, DType::Bool, verdict));
    return flags.asTensor() && flags.asTensor()->dims.empty() ? orFail(evaluator_.toNumber(flags)) : flags;
  }

  int64_t count() const { return countAlong(Array::layout(operand_.dims), axes_); }

 private:
  Term finish(const Tensor& kept) const {
    const Term result =
        evaluator_.scratch().tensor(keepsAxes_ ? kept : viewTensor(kept, squeeze(Array::layout(kept.dims), axes_)));
    return givesNumber_ ? orFail(evaluator_.toNumber(result)) : result;
  }

  Evaluator& evaluator_;
  Tensor operand_;
  Axes axes_;
  bool keepsAxes_ = false;
  bool givesNumber_ = false;  // As when the operand is a list, not a constant.
};

/// Of one operand, or of a constant along a list of axes; and otherwise of all operands, element by element.
template <Reduction Extreme>
Result extremeFunction(Evaluator& evaluator, Arguments arguments) {
  const bool reduces =
      arguments.size() == 1 || (evaluator.contentOf(arguments[0]) && arguments[1].is(Term::Kind::List));
  if (reduces && arguments.size() > 3) return invalid("along axes, it takes at most 3 arguments");
  if (reduces) return Reduced(evaluator, arguments).total(Extreme, functionOf(Extreme));
  Term extreme = arguments[0];
  for (const Term& other : arguments.subspan(1))
    extreme = combineElements(evaluator, functionOf(Extreme), extreme, other);
  return extreme;
}

Result sumFunction(Evaluator& evaluator, Arguments arguments) {
  return Reduced(evaluator, arguments).total(Reduction::Sum, kExactSum);
}

Result productFunction(Evaluator& evaluator, Arguments arguments) {
  return Reduced(evaluator, arguments).total(Reduction::Product, kExactProduct);
}

Result meanFunction(Evaluator& evaluator, Arguments arguments) {
  const Reduced reduced(evaluator, arguments);
  return applyArithmetic(evaluator, "/", reduced.total(Reduction::Sum, kExactSum), Term::integer(reduced.count()));
}

template <Reduction Kind>
Result truthFunction(Evaluator& evaluator, Arguments arguments) {
  return Reduced(evaluator, arguments).truth(Kind);
}

/// As in NumPy, with its defaults.
Result allCloseFunction(Evaluator& evaluator, Arguments arguments) {
  const double relative = arguments.size() > 2 ? orFail(evaluator.toNumber(arguments[2])).asFloat() : 1e-5;
  const double absolute = arguments.size() > 3 ? orFail(evaluator.toNumber(arguments[3])).asFloat() : 1e-8;
  const auto isClose = [=](const compute::Arrays& numbers) {
    const Array a = asReals(numbers[0]);
    const Array b = asReals(numbers[1]);
    const Array allowed = fillWhere(map(compute::kAbs, b) * relative + absolute, isInfinite(b), 0);
    return map(compute::kBitOr, compare(a, compute::Relation::Equal, b),
               compare(map(compute::kAbs, a - b), compute::Relation::LessOrEqual, allowed));
  };
  const std::vector<Tensor> operands = {orFail(evaluator.toTensor(arguments[0])),
                                        orFail(evaluator.toTensor(arguments[1]))};
  const Term flags = evaluator.scratch().tensor(compute::mapTensors(operands, DType::Bool, isClose));
  return Reduced(evaluator, {&flags, 1}).truth(Reduction::Minimum);
}

Result rangeFunction(Evaluator& evaluator, Arguments arguments) {
  compute::Dims bounds = orFail(evaluator.toIntegers(Term::list(arguments)));
  if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
  bounds.resize(3, 1);
  const double length =
      (static_cast<double>(bounds[1]) - static_cast<double>(bounds[0])) / static_cast<double>(bounds[2]);
  if (bounds[2] != 0 && length > limits::kListItems)
    return overLimit("a range has more than ", limits::kListItems, " items");
  std::vector<Term> items;
  for (const int64_t number :
       range(Array::ofInteger(bounds[0]), Array::ofInteger(bounds[1]), Array::ofInteger(bounds[2])).integers())
    items.push_back(Term::integer(number));
  return evaluator.scratch().list(items);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kNumericFunctions[] = {
    {"round", 1, 1, toWhole<compute::kRound>},
    {"floor", 1, 1, toWhole<compute::kFloor>},
    {"ceil", 1, 1, toWhole<compute::kCeil>},
    {"clamp", 2, 3, clampFunction},
    {"min", 1, BuiltinFunction::kAnyNumber, extremeFunction<Reduction::Minimum>},
    {"max", 1, BuiltinFunction::kAnyNumber, extremeFunction<Reduction::Maximum>},
    {"sum", 1, 3, sumFunction, true},
    {"prod", 1, 3, productFunction, true},
    {"mean", 1, 3, meanFunction, true},
    {"all", 1, 3, truthFunction<Reduction::Minimum>, true},
    {"any", 1, 3, truthFunction<Reduction::Maximum>, true},
    {"allclose", 2, 4, allCloseFunction},
    {"range", 1, 3, rangeFunction},
};

}  // namespace

BuiltinFunctions numericFunctions() { return kNumericFunctions; }

}  // namespace graphmatch
