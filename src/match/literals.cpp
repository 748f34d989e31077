#include "match/literals.h"

#include <algorithm>

namespace graphmatch {
namespace {

/// The rank that an axis at `site` counts in, if it is an axis and the rank is known.
std::optional<int64_t> rankOfAxis(const ArgumentSite& site, Operators& operators) {
  if (!site.parameter || site.parameter->axisOf.empty()) return std::nullopt;
  const Node& user = *site.user;
  const Value* counted = nullptr;
  if (site.parameter->axisOf == Parameter::kResult) {
    counted = user.results().empty() ? nullptr : user.result();
  } else if (const Term* operand = operators.argumentOf(user, site.parameter->axisOf)) {
    counted = operand->asValue();
  }
  if (!counted || !counted->type().shape) return std::nullopt;
  return std::ssize(*counted->type().shape);
}

bool sameLists(Evaluator& evaluator, const Term& wanted, const Term& found, ArgumentSite site, bool approximately) {
  // One number stands for every item of an `int[2]`.
  const bool repeats = site.parameter && site.parameter->listSize > 0 && !site.inList;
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
      repeats && std::min(left->size(), right->size()) == 1 && std::cmp_equal(count, site.parameter->listSize);
  if (left->size() != right->size() && !stretches) return false;
  site.inList = true;
  for (size_t i = 0; i < count; ++i) {
    if (!saysTheSame(evaluator, (*left)[i % left->size()], (*right)[i % right->size()], site, approximately))
      return false;
  }
  return true;
}

}  // namespace

bool saysTheSame(Evaluator& evaluator, const Term& wanted, const Term& found, const ArgumentSite& site,
                 bool approximately) {
  if (wanted == found) return true;
  if (wanted.isNone() || found.isNone()) return false;
  const Tensor* content = evaluator.contentOf(found);
  if (found.asValue() && !content) return false;
  // The integers of a quantised constant are not its numbers.
  if (found.asValue() && found.asValue()->type().quantisation) return false;
  if (wanted.is(Term::Kind::List) || found.is(Term::Kind::List))
    return sameLists(evaluator, wanted, found, site, approximately);
  if (wanted.is(Term::Kind::Enum)) return evaluator.encodesDtype(found, wanted);
  if (wanted.is(Term::Kind::String)) return evaluator.equal(wanted, found).value_or(false);
  const bool holdsNumberAsConstant = content && found.asValue() && !evaluator.contentOf(wanted);
  if (holdsNumberAsConstant && !actsAsScalar(found.asValue(), *content, *site.user)) return false;
  if (evaluator.equal(wanted, found, approximately).value_or(false)) return true;
  const std::optional<int64_t> rank = rankOfAxis(site, evaluator.environment().facts->operators());
  if (!rank) return false;
  const absl::StatusOr<int64_t> a = evaluator.toInteger(wanted);
  const absl::StatusOr<int64_t> b = evaluator.toInteger(found);
  const auto fromFront = [&](int64_t axis) { return axis < 0 ? axis + *rank : axis; };
  return a.ok() && b.ok() && fromFront(*a) == fromFront(*b);
}

}  // namespace graphmatch
