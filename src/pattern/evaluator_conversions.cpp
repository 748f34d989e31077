// The part of Evaluator that looks into a term, and turns it into a tensor, a number or a list.
#include <algorithm>
#include <cmath>
#include <optional>

#include "base/status.h"
#include "ir/spelling.h"
#include "pattern/arithmetic.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"

namespace graphmatch {

bool actsAsScalar(const Value* constant, const Tensor& content, const Node& user) {
  if (content.elementCount() != 1) return false;
  if (content.dims.empty()) return true;
  return std::ranges::any_of(user.operands(), [&](const Value* other) {
    const std::optional<Shape>& shape = other->type().shape;
    return other != constant && shape && shape->size() >= content.dims.size();
  });
}

const Tensor* Evaluator::contentOf(const Term& term) const {
  if (!term.asValue()) return term.asTensor();
  return environment_.facts ? environment_.facts->constant(term.asValue()) : term.asValue()->constant();
}

bool Evaluator::isKnown(const Term& term) const {
  bool known = true;
  forEachLeaf(term, [&](const Term& leaf) { known = known && (!leaf.asValue() || contentOf(leaf)); });
  return known;
}

bool Evaluator::hasManyElements(const Term& term) const {
  return contentOf(term) ? contentOf(term)->elementCount() != 1 : term.is(Term::Kind::List);
}

absl::StatusOr<Tensor> Evaluator::toTensor(const Term& term) {
  if (const Tensor* content = contentOf(term)) return *content;
  if (term.isNumberOrBool()) return tensorOfNumber(term);
  if (term.asValue()) return notConstant(term);
  if (!term.is(Term::Kind::List)) return invalid("expected a tensor, found ", spell(term));
  std::vector<double> reals;
  bool integers = true;
  for (const Term& item : term.items()) {
    GM_ASSIGN_OR_RETURN(const Term number, toNumber(item));
    integers = integers && !number.is(Term::Kind::Float);
    reals.push_back(number.asFloat());
  }
  if (!integers) return Tensor::fromDoubles(DType::F64, {std::ssize(reals)}, reals);
  GM_ASSIGN_OR_RETURN(const std::vector<int64_t> exact, toIntegers(term));
  return Tensor::fromInts(DType::I64, {std::ssize(exact)}, exact);
}

absl::StatusOr<Term> Evaluator::toNumber(const Term& term) {
  if (term.isNumberOrBool()) return term;
  if (term.is(Term::Kind::Opaque)) return notStatic(term);
  const Tensor* content = contentOf(term);
  if (!content && term.asValue()) return notConstant(term);
  if (!content || content->elementCount() != 1) return invalid("expected one number, found ", spell(term));
  GM_ASSIGN_OR_RETURN(const std::vector<Term> elements, elementsOf(*content));
  return elements[0];
}

absl::StatusOr<int64_t> Evaluator::toInteger(const Term& term) {
  GM_ASSIGN_OR_RETURN(const Term number, toNumber(term));
  if (!number.is(Term::Kind::Float)) return number.asInt();
  const double real = number.asFloat();
  if (real != std::trunc(real) || std::abs(real) >= kEndOfExactDoubles)
    return invalid("expected an integer, found ", real);
  return static_cast<int64_t>(real);
}

absl::StatusOr<Term> Evaluator::toList(const Term& term) {
  if (term.is(Term::Kind::List)) return term;
  const Tensor* content = contentOf(term);
  if (!content || content->dims.size() != 1 || content->dims[0] > kLongestListTensor) {
    return invalid("expected a list, found ", spell(term));
  }
  GM_ASSIGN_OR_RETURN(const std::vector<Term> elements, elementsOf(*content));
  return scratch_.list(elements);
}

absl::StatusOr<std::vector<int64_t>> Evaluator::toIntegers(const Term& term) {
  GM_ASSIGN_OR_RETURN(const Term list, toList(term));
  std::vector<int64_t> integers;
  for (const Term& item : list.items()) {
    GM_ASSIGN_OR_RETURN(integers.emplace_back(), toInteger(item));
  }
  return integers;
}

}  // namespace graphmatch
