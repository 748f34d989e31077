// The functions of expressions that arrange lists and constants, and those that spell literals.
#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/functions.h"
#include "compute/recipe.h"
#include "compute/rounding.h"
#include "compute/views.h"
#include "ir/spelling.h"
#include "pattern/arithmetic.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"
#include "pattern/functions.h"

namespace graphmatch {
namespace {

using compute::Array;
using Arguments = std::span<const Term>;
using Result = absl::StatusOr<Term>;

Result lenFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Term list, evaluator.toList(arguments[0]));
  return Term::integer(std::ssize(list.items()));
}

Result itemFunction(Evaluator& evaluator, Arguments arguments) {
  if (arguments.size() == 1) return evaluator.toNumber(arguments[0]);
  GM_ASSIGN_OR_RETURN(const Term list, evaluator.toList(arguments[0]));
  GM_ASSIGN_OR_RETURN(const size_t index, indexInto(evaluator, arguments[1], list.items().size()));
  return list.items()[index];
}

template <const compute::Unary& Function>
Result realFunction(Evaluator& evaluator, Arguments arguments) {
  if (arguments[0].isNumber()) return Term::floating(Function.real(arguments[0].asFloat()));
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  const auto apply = [](const compute::Arrays& numbers) { return map(Function, asReals(numbers[0])); };
  return evaluator.scratch().tensor(
      compute::mapTensors({tensor}, isFloating(tensor.dtype) ? tensor.dtype : DType::F32, apply));
}

Result absFunction(Evaluator& evaluator, Arguments arguments) {
  const Term& x = arguments[0];
  if (x.is(Term::Kind::Int) && std::abs(x.asFloat()) >= kEndOfExactDoubles)
    return x.asInt() < 0 ? applyArithmetic(evaluator, "-", Term::integer(0), x) : x;
  const Tensor* constant = evaluator.contentOf(x);
  if (!constant || !isInteger(constant->dtype)) return realFunction<compute::kAbs>(evaluator, arguments);
  const auto apply = [](const compute::Arrays& numbers) { return map(compute::kAbs, numbers[0]); };
  return evaluator.scratch().tensor(compute::mapTensors({*constant}, constant->dtype, apply));
}

Result isFiniteFunction(Evaluator& evaluator, Arguments arguments) {
  if (arguments[0].isNumber()) return Term::boolean(std::isfinite(arguments[0].asFloat()));
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  // Only an infinite number or NaN leaves anything when it is multiplied by 0.
  const Tensor rests =
      compute::mapTensors({tensor}, DType::F64, [](const compute::Arrays& x) { return wide(x[0] * 0.0); });
  const Tensor total =
      reduceTensor(rests, compute::axesBetween(0, rests.dims.size()), compute::Reduction::Sum, compute::kAdd);
  return Term::boolean(compute::exactArray(total).real() == 0);
}

Result reshapeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  GM_ASSIGN_OR_RETURN(const std::vector<int64_t> dims, evaluator.toIntegers(arguments[1]));
  return evaluator.scratch().tensor(viewTensor(tensor, reshape(Array::layout(tensor.dims), dims)));
}

/// Reverses the axes, orders them as a list says, or swaps two.
Result transposeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  const size_t rank = tensor.dims.size();
  compute::Axes order = compute::axesBetween(0, rank);
  if (arguments.size() == 1) {
    std::reverse(order.begin(), order.end());
  } else if (arguments.size() == 2) {
    order.clear();
    for (const int64_t axis : orFail(evaluator.toIntegers(arguments[1]))) order.push_back(compute::axisIn(axis, rank));
  } else {
    GM_ASSIGN_OR_RETURN(const size_t first, indexInto(evaluator, arguments[1], rank));
    GM_ASSIGN_OR_RETURN(const size_t second, indexInto(evaluator, arguments[2], rank));
    std::swap(order[first], order[second]);
  }
  return evaluator.scratch().tensor(viewTensor(tensor, permute(Array::layout(tensor.dims), order)));
}

/// Joins a list of lists, or a list of tensors along an axis.
Result concatFunction(Evaluator& evaluator, Arguments arguments) {
  const std::span<const Term> parts = arguments[0].items();
  if (!parts.empty() &&
      std::all_of(parts.begin(), parts.end(), [](const Term& part) { return part.is(Term::Kind::List); })) {
    std::vector<Term> items;
    for (const Term& part : parts) items.insert(items.end(), part.items().begin(), part.items().end());
    return evaluator.scratch().list(items);
  }
  std::vector<Tensor> tensors;
  for (const Term& part : parts) {
    GM_ASSIGN_OR_RETURN(tensors.emplace_back(), evaluator.toTensor(part));
  }
  GM_ASSIGN_OR_RETURN(const int64_t axis, evaluator.toInteger(arguments.size() > 1 ? arguments[1] : Term::integer(0)));
  return evaluator.scratch().tensor(compute::concatTensors(tensors, axis));
}

Result castFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  const std::optional<DType> dtype = dtypeNamed(arguments[1].text());
  if (!dtype) return invalid("expected a dtype, found ", spell(arguments[1]));
  return evaluator.scratch().tensor(compute::castTensor(tensor, *dtype));
}

/// `tensor(f32[2], [1, 2])`; one number fills it, and with none it has no data.
Result tensorFunction(Evaluator& evaluator, Arguments arguments) {
  const Tensor* form = arguments[0].asTensor();
  if (!form) return invalid("tensor() needs a type such as f32[2], not ", spell(arguments[0]));
  if (arguments.size() == 1) return arguments[0];
  if (!arguments[1].is(Term::Kind::List)) {
    GM_ASSIGN_OR_RETURN(const Term fill, evaluator.toNumber(arguments[1]));
    Tensor filled = compute::settleTensor(compute::castTensor(tensorOfNumber(fill), form->dtype));
    filled.dims = form->dims;
    filled.strides.resize(filled.dims.size());
    return evaluator.scratch().tensor(filled);
  }
  if (!isFloating(form->dtype)) {
    GM_ASSIGN_OR_RETURN(const std::vector<int64_t> integers, evaluator.toIntegers(arguments[1]));
    return evaluator.scratch().tensor(orFail(Tensor::fromInts(form->dtype, form->dims, integers)));
  }
  std::vector<double> reals;
  for (const Term& item : arguments[1].items()) {
    GM_ASSIGN_OR_RETURN(const Term number, evaluator.toNumber(item));
    reals.push_back(number.asFloat());
  }
  return evaluator.scratch().tensor(orFail(Tensor::fromDoubles(form->dtype, form->dims, reals)));
}

// The spellings of terms that have no literal.

template <Term::EnumKind Kind>
Result enumFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  return Term::enumerator(Kind, arguments[0].text());
}

template <Term::ListKind Kind>
Result listFunction(Evaluator& evaluator, Arguments arguments) {
  return evaluator.scratch().list(arguments, Kind);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kTensorFunctions[] = {
    {"len", 1, 1, lenFunction},
    {"item", 1, 2, itemFunction},
    {"sqrt", 1, 1, realFunction<compute::kSqrt>},
    {"abs", 1, 1, absFunction},
    {"is_finite", 1, 1, isFiniteFunction},
    {"reshape", 2, 2, reshapeFunction},
    {"transpose", 1, 3, transposeFunction},
    {"concat", 1, 2, concatFunction},
    {"cast", 2, 2, castFunction},
    {"tensor", 1, 2, tensorFunction},
    {"memory_format", 1, 1, enumFunction<Term::EnumKind::MemoryFormat>},
    {"operator", 1, 1, enumFunction<Term::EnumKind::Operator>},
    {"opaque", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::opaque(a[0].text()); }},
    {"dict", 0, BuiltinFunction::kAnyNumber, listFunction<Term::ListKind::Dict>},
    {"complex", 2, 2, listFunction<Term::ListKind::Complex>},
    {"unknown", 1, BuiltinFunction::kAnyNumber, listFunction<Term::ListKind::Unknown>},
};

}  // namespace

BuiltinFunctions tensorFunctions() { return kTensorFunctions; }

}  // namespace graphmatch
