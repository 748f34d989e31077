#include "match/literals.h"

#include <algorithm>

namespace graphmatch {
namespace {

/// The rank that an axis at `place` counts in, if it is an axis and the rank is known.
std::optional<int64_t> rankOfAxis(const Place& place, Operators& operators) {
  if (!place.parameter || place.parameter->axisOf.empty()) return std::nullopt;
  const Node& user = *place.user;
  const Value* counted = nullptr;
  if (place.parameter->axisOf == Parameter::kResult) {
    counted = user.results().empty() ? nullptr : user.result();
  } else if (const Term* operand = operators.argumentOf(user, place.parameter->axisOf)) {
    counted = operand->asValue();
  }
  if (!counted || !counted->type().shape) return std::nullopt;
  return std::ssize(*counted->type().shape);
}

bool sameLists(Evaluator& evaluator, const Term& wanted, const Term& found, Place place, bool approximately) {
  // One number stands for every item of an `int[2]`.
  const bool repeats = place.parameter && place.parameter->listSize > 0 && !place.inList;
  const auto itemsOf = [&](const Term& term, Term& holder) -> std::optional<std::span<const Term>> {
    const absl::StatusOr<Term> list = evaluator.toList(term);
    holder = list.ok() ? *list : term;
    if (list.ok()) return holder.items();
    return repeats && term.isNumber() ? std::optional(std::span<const Term>(&holder, 1)) : std::nullopt;
  };
  Term leftHolder;
  Term rightHolder;
  const auto left = itemsOf(wanted, leftHolder);
  const auto right = itemsOf(found, rightHolder);
  if (!left || !right) return false;
  const size_t count = std::max(left->size(), right->size());
  const bool stretches =
      repeats && std::min(left->size(), right->size()) == 1 && std::cmp_equal(count, place.parameter->listSize);
  if (left->size() != right->size() && !stretches) return false;
  place.inList = true;
  for (size_t i = 0; i < count; ++i) {
    if (!saysTheSame(evaluator, (*left)[i % left->size()], (*right)[i % right->size()], place, approximately))
      return false;
  }
  return true;
}

}  // namespace

bool saysTheSame(Evaluator& evaluator, const Term& wanted, const Term& found, const Place& place, bool approximately) {
  if (wanted == found) return true;
  if (wanted.isNone() || found.isNone()) return false;
  const Tensor* content = evaluator.contentOf(found);
  if (found.asValue() && !content) return false;
  if (wanted.is(Term::Kind::List) || found.is(Term::Kind::List))
    return sameLists(evaluator, wanted, found, place, approximately);
  if (wanted.is(Term::Kind::Enum)) return evaluator.encodesDtype(found, wanted);
  if (wanted.is(Term::Kind::String)) return evaluator.equal(wanted, found).value_or(false);
  if (content && found.asValue() && !evaluator.contentOf(wanted) &&
      !actsAsScalar(found.asValue(), *content, *place.user)) {
    return false;
  }
  if (evaluator.equal(wanted, found, approximately).value_or(false)) return true;
  const std::optional<int64_t> rank = rankOfAxis(place, evaluator.environment().facts->operators());
  if (!rank) return false;
  const absl::StatusOr<int64_t> a = evaluator.toInteger(wanted);
  const absl::StatusOr<int64_t> b = evaluator.toInteger(found);
  return a.ok() && b.ok() && (*a < 0 ? *a + *rank : *a) == (*b < 0 ? *b + *rank : *b);
}

}  // namespace graphmatch
