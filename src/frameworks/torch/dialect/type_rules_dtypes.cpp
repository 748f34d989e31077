#include <algorithm>

#include "base/word_list.h"
#include "frameworks/torch/dialect/promotion.h"
#include "frameworks/torch/dialect/type_rules.h"

namespace graphmatch::aten {
namespace {

/// The highest family among the plain numbers that take part in the arithmetic.
Family familyOfNumbers(const Call& call) {
  Family family = Family::Bool;
  for (const std::string_view name : {"self", "other", "min", "max", "exponent", "value"}) {
    const Term term = call.argument(name);
    const Type::Kind kind = term.asValue() ? term.asValue()->type().kind : Type::Kind::Unknown;
    if (term.is(Term::Kind::Int) || kind == Type::Kind::Int) family = std::max(family, Family::Integer);
    if (term.is(Term::Kind::Float) || kind == Type::Kind::Float) family = std::max(family, Family::Floating);
    if (term.is(Term::Kind::List) && term.listKind() == Term::ListKind::Complex) family = Family::Complex;
  }
  return family;
}

DType defaultDtype(Call& call) {
  const DType stated = call.node().result()->type().dtype;
  if (stated != DType::Unknown && !isFloating(stated)) call.reject("it gives floats, not ", nameOf(stated));
  return DType::Unknown;
}

}  // namespace

DType firstDtype(Call& call) {
  const Term stated = call.argument("dtype");
  if (!stated.isNone()) return dtypeNamed(stated.text()).value_or(DType::Unknown);
  if (call.argument("half_to_float").asBool()) return DType::F32;
  return (isAmong(call.name(), "type_as to") ? call.types().back() : call.types().front())->dtype;
}

DType accumulatedDtype(Call& call) {
  const DType dtype = firstDtype(call);
  const bool isExact = familyOf(dtype) < Family::Floating;
  return isExact && call.argument("dtype").isNone() ? DType::I64 : dtype;
}

DType firstRealDtype(Call& call) {
  const DType dtype = firstDtype(call);
  if (dtype == DType::C64) return DType::F32;
  if (dtype == DType::C128) return DType::F64;
  if (dtype == DType::Unknown || isComplex(dtype)) return DType::Unknown;
  return isFloating(dtype) ? dtype : defaultDtype(call);
}

// Within the highest family, tensors with axes outrank those without, which outrank plain numbers.
DType promotedDtype(Call& call) {
  const auto standing = [](const Type* type) { return std::pair(familyOf(type->dtype), !type->shape->empty()); };
  const auto isLower = [&](const Type* a, const Type* b) { return standing(a) < standing(b); };
  const Type* highest = *std::max_element(call.types().begin(), call.types().end(), isLower);
  DType dtype = highest->dtype;
  for (const Type* type : call.types()) {
    // A real operand may widen a complex one.
    if (isComplex(highest->dtype) && type->dtype != highest->dtype) return DType::Unknown;
    if (standing(type) == standing(highest)) dtype = commonDtype(dtype, type->dtype);
  }
  const Family numbers = familyOfNumbers(call);
  if (numbers <= familyOf(highest->dtype)) return dtype;
  if (numbers == Family::Integer) return DType::I64;
  return numbers == Family::Floating ? defaultDtype(call) : DType::Unknown;
}

DType promotedFloatDtype(Call& call) {
  // Operators differ in what they make of integers: `threshold` keeps them even beside a float number.
  const auto holdsFloats = [](const Type* type) { return isFloating(type->dtype); };
  if (std::none_of(call.types().begin(), call.types().end(), holdsFloats)) return DType::Unknown;
  const DType dtype = promotedDtype(call);
  return isFloating(dtype) ? dtype : DType::Unknown;
}

DType inexactDtype(Call& call) {
  const DType dtype = promotedDtype(call);
  if (dtype == DType::Unknown || familyOf(dtype) >= Family::Floating) return dtype;
  return defaultDtype(call);
}

DType quotientDtype(Call& call) {
  return call.argument("rounding_mode").isNone() ? inexactDtype(call) : promotedDtype(call);
}

DType promotedRealDtype(Call& call) {
  const DType dtype = promotedDtype(call);
  return dtype == DType::Bool || isComplex(dtype) ? DType::Unknown : dtype;
}

DType magnitudeDtype(Call& call) { return isComplex(firstDtype(call)) ? firstRealDtype(call) : firstDtype(call); }

DType boolDtype(Call& /*call*/) { return DType::Bool; }
DType indexDtype(Call& /*call*/) { return DType::I64; }
DType truthDtype(Call& call) { return firstDtype(call) == DType::U8 ? DType::U8 : DType::Bool; }

}  // namespace graphmatch::aten
