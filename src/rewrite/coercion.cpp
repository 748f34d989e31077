#include "rewrite/coercion.h"

#include "base/failure.h"
#include "compute/recipe.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

using Wanted = Parameter::Type;

absl::Status misfit(const Term& term, const Coercion& coercion) {
  if (term.is(Term::Kind::Opaque)) return invalid("the size for ", coercion.parameter.name, " is not static");
  return invalid(coercion.parameter.name, " cannot be ", spell(term));
}

/// Whether `term` is a size or another scalar that the graph computes.
bool isRuntimeScalar(const Term& term, const Coercion& coercion) {
  return term.asValue() && coercion.semantics.traits().hasScalarValues && !term.asValue()->type().isTensor();
}

absl::StatusOr<Term> toTensorArgument(const Term& term, const Coercion& coercion, Evaluator& evaluator) {
  const bool isScalar =
      term.isNumber() || (isRuntimeScalar(term, coercion) && term.asValue()->type().kind != Type::Kind::Unknown);
  if (isScalar && coercion.takesNumbers) return term;
  if (!isScalar && (term.asValue() || term.asTensor())) return term;
  const bool convertible = term.isNumberOrBool() || term.is(Term::Kind::List);
  if (!coercion.lenient || !convertible) return misfit(term, coercion);
  GM_ASSIGN_OR_RETURN(Tensor tensor, evaluator.toTensor(term));
  DType dtype = coercion.dtype;
  if (dtype == DType::Unknown) dtype = isFloating(tensor.dtype) ? DType::F32 : tensor.dtype;
  if (isFloating(tensor.dtype) && !isFloating(dtype))
    return invalid(coercion.parameter.name, " takes ", nameOf(dtype), ", not ", spell(term));
  if (dtype == tensor.dtype) return evaluator.scratch().tensor(std::move(tensor));
  return guarded(
      [&]() -> absl::StatusOr<Term> { return evaluator.scratch().tensor(compute::castTensor(tensor, dtype)); });
}

absl::StatusOr<Term> toNumberArgument(const Term& term, const Coercion& coercion, Evaluator& evaluator) {
  const Wanted wanted = coercion.parameter.type;
  if (isRuntimeScalar(term, coercion)) return term;
  if (term.is(Term::Kind::Enum) && term.enumKind() == Term::EnumKind::DType && wanted == Wanted::Int) {
    const DType dtype = dtypeNamed(term.text()).value_or(DType::Unknown);
    if (const std::optional<int64_t> code = coercion.semantics.codeOfDtype(dtype)) return Term::integer(*code);
  }
  const bool convertible = evaluator.contentOf(term) ? coercion.lenient : term.isNumberOrBool();
  if (!convertible) return misfit(term, coercion);
  GM_ASSIGN_OR_RETURN(const Term number, evaluator.toNumber(term));
  if (wanted == Wanted::Scalar) return number;
  if (wanted == Wanted::Float) return Term::floating(number.asFloat());
  if (number.is(wanted == Wanted::Int ? Term::Kind::Int : Term::Kind::Bool)) return number;
  if (!coercion.lenient) return misfit(term, coercion);
  GM_ASSIGN_OR_RETURN(const int64_t integer, evaluator.toInteger(number));
  return wanted == Wanted::Int ? Term::integer(integer) : Term::boolean(integer != 0);
}

absl::StatusOr<Term> toEnumArgument(const Term& term, Term::EnumKind kind, const Coercion& coercion) {
  if (term.is(Term::Kind::Enum) && term.enumKind() == kind) return term;
  if (term.is(Term::Kind::String) && kind == Term::EnumKind::Device) return Term::enumerator(kind, term.text());
  return misfit(term, coercion);
}

absl::StatusOr<Term> coerceItem(const Term& term, const Coercion& coercion, Evaluator& evaluator) {
  switch (coercion.parameter.type) {
    case Wanted::Tensor: return toTensorArgument(term, coercion, evaluator);
    case Wanted::Scalar:
    case Wanted::Int:
    case Wanted::Float:
    case Wanted::Bool: return toNumberArgument(term, coercion, evaluator);
    case Wanted::String: return term.is(Term::Kind::String) ? absl::StatusOr<Term>(term) : misfit(term, coercion);
    case Wanted::DType: return toEnumArgument(term, Term::EnumKind::DType, coercion);
    case Wanted::Layout: return toEnumArgument(term, Term::EnumKind::Layout, coercion);
    case Wanted::MemoryFormat: return toEnumArgument(term, Term::EnumKind::MemoryFormat, coercion);
    case Wanted::Device: return toEnumArgument(term, Term::EnumKind::Device, coercion);
    case Wanted::Graph:
    case Wanted::Any: break;
  }
  return term;
}

}  // namespace

absl::StatusOr<Term> coerce(const Term& term, const Coercion& coercion, Evaluator& evaluator) {
  const Parameter& parameter = coercion.parameter;
  if (term.isNone()) {
    const bool allowed = parameter.optional || parameter.type == Wanted::Any ||
                         (parameter.defaultValue && parameter.defaultValue->isNone());
    return allowed ? absl::StatusOr<Term>(term) : misfit(term, coercion);
  }
  if (!parameter.isList) return coerceItem(term, coercion, evaluator);
  std::vector<Term> items(term.isNumber() ? parameter.listSize : 0, term);
  if (items.empty()) {
    if (!term.is(Term::Kind::List) && !(coercion.lenient && evaluator.contentOf(term))) return misfit(term, coercion);
    GM_ASSIGN_OR_RETURN(const Term list, evaluator.toList(term));
    items.assign(list.items().begin(), list.items().end());
  }
  for (Term& item : items) {
    if (item.isNone() && parameter.optionalItems) continue;
    GM_ASSIGN_OR_RETURN(item, coerceItem(item, coercion, evaluator));
  }
  const Term coerced = evaluator.scratch().list(items);
  return coerced == term ? term : coerced;
}

}  // namespace graphmatch
