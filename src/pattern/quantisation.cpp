#include "pattern/quantisation.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/rounding.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

const Type& typeOfArgument(const Term& term) {
  static const Type plain;
  if (term.asValue() && term.asValue()->type().kind == Type::Kind::Unknown)
    fail("the type of ", spell(term), " is unknown");
  return term.asValue() ? term.asValue()->type() : plain;
}

const Quantisation& scalesOfArgument(const Term& term) {
  const Quantisation* quantisation = typeOfArgument(term).quantisation.get();
  if (!quantisation) fail(spell(term), " is not quantised");
  if (!quantisation->scheme.empty()) fail("the quantisation of ", spell(term), " is ", printable(quantisation->scheme));
  return *quantisation;
}

absl::StatusOr<Term> isQuantisedFunction(Evaluator& /*evaluator*/, std::span<const Term> arguments) {
  return Term::boolean(typeOfArgument(arguments[0]).quantisation != nullptr);
}

absl::StatusOr<Term> quantisedAlikeFunction(Evaluator& /*evaluator*/, std::span<const Term> arguments) {
  return Term::boolean(typeOfArgument(arguments[0]).isQuantisedLike(typeOfArgument(arguments[1])));
}

/// A number for a whole tensor, and otherwise a vector.
template <Tensor Quantisation::*Field>
absl::StatusOr<Term> perChannelFunction(Evaluator& evaluator, std::span<const Term> arguments) {
  const Tensor& numbers = scalesOfArgument(arguments[0]).*Field;
  return numbers.elementCount() == 1 ? evaluator.toNumber(Term::tensor(numbers)) : Term::tensor(numbers);
}

absl::StatusOr<Term> quantisedAxisFunction(Evaluator& /*evaluator*/, std::span<const Term> arguments) {
  const Quantisation& quantisation = scalesOfArgument(arguments[0]);
  return quantisation.isPerTensor() ? Term() : Term::integer(quantisation.axis);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kQuantisationFunctions[] = {
    {"is_quantised", 1, 1, isQuantisedFunction},
    {"quantised_alike", 2, 2, quantisedAlikeFunction},
    {"scale_of", 1, 1, perChannelFunction<&Quantisation::scales>},
    {"zero_point_of", 1, 1, perChannelFunction<&Quantisation::zeroPoints>},
    {"quantised_axis", 1, 1, quantisedAxisFunction},
};

/// The numbers of a quantisation as they are written.
struct StatedNumbers {
  std::vector<double> scales;
  std::vector<double> zeroPoints = {0};
  std::optional<int64_t> axis;
};

void checkScales(const StatedNumbers& stated, const Type& type) {
  for (const double scale : stated.scales) {
    if (!std::isnormal(static_cast<float>(scale)) || scale < 0) fail("a scale must be a positive number, not ", scale);
  }
  if (stated.scales.size() == 1) return;
  if (!stated.axis) fail(counted(stated.scales.size(), "scale"), " need an axis=");
  if (!type.shape) return;
  const bool hasAxis = *stated.axis >= 0 && *stated.axis < std::ssize(*type.shape);
  if (!hasAxis || (*type.shape)[*stated.axis] != Dim(std::ssize(stated.scales)))
    fail(counted(stated.scales.size(), "scale"), " do not fit axis ", *stated.axis, " of ", type.toString());
}

void checkZeroPoints(const StatedNumbers& stated, DType dtype) {
  if (stated.zeroPoints.size() != stated.scales.size())
    fail(counted(stated.zeroPoints.size(), "zero point"), " do not fit ", counted(stated.scales.size(), "scale"));
  for (const double zeroPoint : stated.zeroPoints) {
    const bool isInRange = zeroPoint >= compute::lowestOf(dtype) && zeroPoint <= compute::highestOf(dtype);
    if (!isInRange || zeroPoint != std::trunc(zeroPoint))
      fail("a zero point of ", nameOf(dtype), " cannot be ", zeroPoint);
  }
}

Quantisation quantisationOf(std::span<const Expr> fields, const Type& type, Evaluator& evaluator) {
  Quantisation quantisation;
  StatedNumbers stated;
  for (const Expr& field : fields) {
    const Term term = orFail(evaluator.evaluate(field));
    const auto numbers = [&] { return orFail(orFail(evaluator.toTensor(term)).toDoubles()); };
    if (field.keyword == "scale") stated.scales = numbers();
    if (field.keyword == "zero_point") stated.zeroPoints = numbers();
    if (field.keyword == "axis" && !term.isNone()) stated.axis = orFail(evaluator.toInteger(term));
    if (field.keyword == "scheme") quantisation.scheme = term.text();
  }
  quantisation.axis = stated.axis.value_or(0);
  if (stated.scales.empty()) {
    // SSA text leaves out the scales of many channels.
    if (!stated.axis && quantisation.scheme.empty()) fail("a quantisation needs a scale=");
    quantisation.scales = {.dtype = DType::F32, .dims = {2}};
    return quantisation;
  }
  if (!isInteger(type.dtype)) fail("only integers can be quantised, not ", nameOf(type.dtype));
  if (stated.zeroPoints.size() == 1) stated.zeroPoints.resize(stated.scales.size(), stated.zeroPoints[0]);
  checkScales(stated, type);
  checkZeroPoints(stated, type.dtype);
  const std::vector<int64_t> dims = {std::ssize(stated.scales)};
  quantisation.scales = orFail(Tensor::fromDoubles(DType::F32, dims, stated.scales));
  quantisation.zeroPoints = orFail(Tensor::fromDoubles(DType::I64, dims, stated.zeroPoints));
  return quantisation;
}

}  // namespace

BuiltinFunctions quantisationFunctions() { return kQuantisationFunctions; }

absl::StatusOr<Type> evaluateQuantisedType(const Expr& expr, Evaluator& evaluator) {
  return guarded([&]() -> absl::StatusOr<Type> {
    GM_ASSIGN_OR_RETURN(Type type, evaluator.evaluateType(expr.children[0]));
    type.quantisation =
        std::make_shared<const Quantisation>(quantisationOf(std::span(expr.children).subspan(1), type, evaluator));
    return type;
  });
}

bool mentionsQuantisation(const Expr& expr) {
  const auto isCalled = [&](const BuiltinFunction& function) { return function.name == expr.name; };
  const BuiltinFunctions functions = quantisationFunctions();
  if (expr.is(Expr::Kind::Quantised)) return true;
  if (expr.is(Expr::Kind::Function) && std::any_of(functions.begin(), functions.end(), isCalled)) return true;
  return std::any_of(expr.children.begin(), expr.children.end(), mentionsQuantisation);
}

}  // namespace graphmatch
