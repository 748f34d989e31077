// The part of Evaluator that compares terms.
#include <algorithm>
#include <cmath>
#include <compare>
#include <optional>

#include <absl/strings/ascii.h>

#include "base/failure.h"
#include "base/text.h"
#include "compute/recipe.h"
#include "compute/views.h"
#include "ir/elements.h"
#include "ir/spelling.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"
#include "pattern/literal_words.h"
#include "pattern/naming_functions.h"

namespace graphmatch {
namespace {

/// The relative tolerance of `~`: about two units in the last place of a narrow dtype, and otherwise room for a
/// constant that was typed with six or seven digits.
double toleranceOf(DType dtype) {
  if (dtype == DType::BF16) return 8e-3;
  if (dtype == DType::F16) return 1e-3;
  return dtype == DType::F64 ? 1e-7 : 1e-5;
}

/// Whether two numbers are equal at the precision of `dtype`.
bool equalAs(DType dtype, double x, double y, bool approximately) {
  const bool finite = std::isfinite(x) && std::isfinite(y);
  if (x == y || (finite && (roundedTo(dtype, x) == y || x == roundedTo(dtype, y)))) return true;
  return approximately && finite && std::abs(x - y) <= toleranceOf(dtype) * std::max(std::abs(x), std::abs(y));
}

/// The numbers of `tensor` as it is broadcast to `dims`.
absl::StatusOr<std::vector<double>> broadcastNumbers(const Tensor& tensor, const compute::Dims& dims) {
  return guarded([&]() -> absl::StatusOr<std::vector<double>> {
    return broadcastTo(asReals(compute::exactArray(tensor)), dims).reals();
  });
}

bool spellsEnum(const Term& text, const Term& enumerator) {
  if (!text.is(Term::Kind::String) || !enumerator.is(Term::Kind::Enum)) return false;
  return text.text() == enumerator.text() || literalNamed(text.text()) == enumerator;
}

bool isTypedOut(const Expr& expr) {
  return expr.is(Expr::Kind::Literal) || (expr.is(Expr::Kind::List) && std::ranges::all_of(expr.children, isTypedOut));
}

absl::Status tooLargeToCompare() {
  return invalid("constants of more than ", kLongestListTensor, " elements are not compared");
}

}  // namespace

bool Evaluator::encodesDtype(const Term& number, const Term& dtype) const {
  if (!number.is(Term::Kind::Int) || !dtype.is(Term::Kind::Enum) || dtype.enumKind() != Term::EnumKind::DType)
    return false;
  if (!environment_.facts) return false;
  const std::optional<DType> encoded = environment_.facts->operators().semantics().dtypeOfCode(number.asInt());
  return encoded && nameOf(*encoded) == dtype.text();
}

absl::StatusOr<bool> Evaluator::equal(const Term& a, const Term& b, bool approximately) {
  if (a.is(Term::Kind::Opaque) || b.is(Term::Kind::Opaque)) {
    if (a == b && !a.text().empty()) return true;
    return notStatic(a.is(Term::Kind::Opaque) ? a : b);
  }
  if (a.is(Term::Kind::List) || b.is(Term::Kind::List)) return equalLists(a, b, approximately);
  if (a == b || spellsEnum(a, b) || spellsEnum(b, a) || encodesDtype(a, b) || encodesDtype(b, a)) return true;
  const Tensor* left = contentOf(a);
  const Tensor* right = contentOf(b);
  if (left && right && (left->dims != right->dims || left->dtype != right->dtype)) return false;
  if (left && right && left->elementCount() != 1) return equalTensors(*left, *right, approximately);
  return equalNumbers(a, b, approximately);
}

absl::StatusOr<bool> Evaluator::equalTensors(const Tensor& a, const Tensor& b, bool approximately) {
  if (Term::tensor(a) == Term::tensor(b) && a.storage) return true;
  if (a.elementCount() > kLongestListTensor) return tooLargeToCompare();
  GM_ASSIGN_OR_RETURN(const std::vector<Term> left, elementsOf(a));
  GM_ASSIGN_OR_RETURN(const std::vector<Term> right, elementsOf(b));
  return equalLists(Term::list(left), Term::list(right), approximately);
}

absl::StatusOr<bool> Evaluator::equalLists(const Term& a, const Term& b, bool approximately) {
  const absl::StatusOr<Term> left = toList(a);
  const absl::StatusOr<Term> right = toList(b);
  if (!left.ok() || !right.ok() || left->items().size() != right->items().size()) return false;
  absl::StatusOr<bool> verdict = true;
  for (size_t i = 0; i < left->items().size(); ++i) {
    const absl::StatusOr<bool> same = equal(left->items()[i], right->items()[i], approximately);
    if (same.ok() && !*same) return false;
    if (!same.ok()) verdict = same;
  }
  return verdict;
}

absl::StatusOr<bool> Evaluator::equalNumbers(const Term& a, const Term& b, bool approximately) {
  const Tensor* content = contentOf(a) ? contentOf(a) : contentOf(b);
  const auto comparable = [&](const Term& term) {
    return term.isNumberOrBool() || (contentOf(term) && contentOf(term)->elementCount() == 1);
  };
  if (!comparable(a) || !comparable(b)) return false;
  GM_ASSIGN_OR_RETURN(const Term left, toNumber(a));
  GM_ASSIGN_OR_RETURN(const Term right, toNumber(b));
  if (!left.is(Term::Kind::Float) && !right.is(Term::Kind::Float)) return left.asInt() == right.asInt();
  // A number is compared at the precision in which the file holds it.
  DType dtype = environment_.facts ? environment_.facts->operators().traits().floatArguments : DType::Unknown;
  if (content) dtype = content->dtype;
  return equalAs(dtype, left.asFloat(), right.asFloat(), approximately);
}

/// As `equal`, but a constant may have another dtype than its counterpart, and the two are broadcast.
absl::StatusOr<bool> Evaluator::holdSameNumbers(const Term& a, const Term& b, bool approximately) {
  if (a.is(Term::Kind::List) && b.is(Term::Kind::List)) {
    const auto mayAgree = [&](const Term& x, const Term& y) {
      return holdSameNumbers(x, y, approximately).value_or(true);
    };
    return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), mayAgree);
  }
  if (!contentOf(a) && !contentOf(b)) return equal(a, b, approximately);
  const absl::StatusOr<Tensor> left = toTensor(a);
  const absl::StatusOr<Tensor> right = toTensor(b);
  if (!left.ok() || !right.ok()) return false;
  const bool mixesDtypes = contentOf(a) && contentOf(b) && left->dtype != right->dtype;
  if (left->dims == right->dims && !mixesDtypes) return equal(a, b, approximately);
  if (left->elementCount() == 0 || right->elementCount() == 0) return left->elementCount() == right->elementCount();

  const absl::StatusOr<compute::Dims> dims = guarded([&]() -> absl::StatusOr<compute::Dims> {
    return compute::Array::layout(compute::broadcastDims(left->dims, right->dims)).dims;
  });
  if (!dims.ok() || !left->storage || !right->storage) return false;
  if (compute::countOf(*dims) > kLongestListTensor) return tooLargeToCompare();
  GM_ASSIGN_OR_RETURN(const std::vector<double> xs, broadcastNumbers(*left, *dims));
  GM_ASSIGN_OR_RETURN(const std::vector<double> ys, broadcastNumbers(*right, *dims));
  return std::equal(xs.begin(), xs.end(), ys.begin(), [&](double x, double y) {
    return (contentOf(a) && equalAs(left->dtype, x, y, approximately)) ||
           (contentOf(b) && equalAs(right->dtype, x, y, approximately));
  });
}

/// `many == number` holds if every element equals it, and `many != number` if none does.
absl::StatusOr<bool> Evaluator::testElements(const Term& many, const Term& number, bool wantsEqual,
                                             bool approximately) {
  Term list = many;
  Term wanted = number;
  if (const Tensor* content = contentOf(many)) {
    if (content->elementCount() > kLongestListTensor) return tooLargeToCompare();
    GM_ASSIGN_OR_RETURN(const std::vector<Term> elements, elementsOf(*content));
    list = scratch_.list(elements);
    if (isFloating(content->dtype)) wanted = Term::floating(roundedTo(content->dtype, number.asFloat()));
  }
  size_t equalCount = 0;
  for (const Term& item : list.items()) {
    GM_ASSIGN_OR_RETURN(const bool same, testEquality(item, wanted, true, approximately));
    if (same) ++equalCount;
  }
  if (equalCount == 0) return !wantsEqual;
  if (equalCount == list.items().size()) return wantsEqual;
  if (wantsEqual) return false;
  return invalid("some elements equal ", spell(number),
                 " and some do not; to ask whether any differs, write not (... == ", spell(number), ')');
}

/// `a == b` or `a != b`. That `equal` finds them unequal does not yet mean that they are known to differ.
absl::StatusOr<bool> Evaluator::testEquality(const Term& a, const Term& b, bool wantsEqual, bool approximately) {
  const auto isData = [](const Term& term) {
    return term.isNumberOrBool() || term.is(Term::Kind::List) || term.asTensor();
  };
  for (const auto& [subject, other] : {std::pair(a, b), std::pair(b, a)}) {
    const Tensor* content = contentOf(subject);
    if (subject.asValue() && !content && isData(other)) return notConstant(subject);
    if (hasManyElements(subject) && other.isNumberOrBool())
      return testElements(subject, other, wantsEqual, approximately);
    if (content && other.is(Term::Kind::List) && content->dims.size() > 1) {
      return invalid("a list compares only with a constant of one axis, not with ", content->type().toString());
    }
  }
  GM_ASSIGN_OR_RETURN(const bool same, equal(a, b, approximately));
  if (same) return wantsEqual;
  GM_ASSIGN_OR_RETURN(const bool differOnlyInForm, holdSameNumbers(a, b, approximately));
  if (!differOnlyInForm) return !wantsEqual;
  return invalid(spell(a), " and ", spell(b), " differ only in dtype or shape; compare those, or write a - b == 0");
}

/// Fails if a string in `typed` is unequal to its counterpart in `other` for no better reason than its spelling.
absl::Status Evaluator::checkSpelling(const Term& typed, const Term& other) {
  if (typed.is(Term::Kind::List) && typed.items().size() == other.items().size()) {
    for (size_t i = 0; i < typed.items().size(); ++i)
      GM_RETURN_IF_ERROR(checkSpelling(typed.items()[i], other.items()[i]));
  }
  if (!typed.is(Term::Kind::String) || typed == other || spellsEnum(typed, other)) return absl::OkStatus();
  const std::optional<double> number = parseDouble(typed.text());
  const std::optional<Term> unquoted = number ? Term::floating(*number) : literalNamed(typed.text());
  if (unquoted && !other.isNone() && equal(*unquoted, other, false).value_or(false))
    return invalid(spell(typed), " is a string; leave out the quotes");
  const bool isEnum = other.is(Term::Kind::Enum);
  if (isEnum && other.enumKind() == Term::EnumKind::DType && !unquoted)
    return invalid(spell(typed), " is no dtype; write one such as f32 or i64");
  const auto lower = [](char c) { return absl::ascii_tolower(c); };
  if ((isEnum || other.is(Term::Kind::String)) && std::ranges::equal(typed.text(), other.text(), {}, lower, lower))
    return invalid(spell(typed), " and ", spell(other), " differ only in case");
  return absl::OkStatus();
}

/// `a` is the left side of `comparison`, and `b` the right one or an item of it.
absl::StatusOr<bool> Evaluator::testSides(const Expr& comparison, const Term& a, const Term& b, bool wantsEqual) {
  const Expr& left = comparison.children[0];
  const Expr& right = comparison.children[1];
  const bool leftAsks = asksForName(left) && a.is(Term::Kind::String);
  const bool rightAsks = asksForName(right) && b.is(Term::Kind::String);
  if (leftAsks != rightAsks) {
    GM_ASSIGN_OR_RETURN(const bool fits, leftAsks ? answerFits(left, b, *this) : answerFits(right, a, *this));
    return fits == wantsEqual;
  }
  const bool approximately = comparison.name != "in" && (left.is(Expr::Kind::Near) || right.is(Expr::Kind::Near));
  if (isTypedOut(left)) GM_RETURN_IF_ERROR(checkSpelling(a, b));
  if (isTypedOut(right)) GM_RETURN_IF_ERROR(checkSpelling(b, a));
  return testEquality(a, b, wantsEqual, approximately);
}

absl::StatusOr<bool> Evaluator::compare(const Expr& expr, const Term& a, const Term& b) {
  if (expr.name == "in") {
    GM_ASSIGN_OR_RETURN(const Term list, toList(b));
    absl::StatusOr<bool> verdict = false;
    for (const Term& item : list.items()) {
      const absl::StatusOr<bool> same = testSides(expr, a, item, true);
      if (same.ok() && *same) return true;
      if (!same.ok()) verdict = same;
    }
    return verdict;
  }
  if (expr.name == "==" || expr.name == "!=") return testSides(expr, a, b, expr.name == "==");
  GM_ASSIGN_OR_RETURN(const Term left, toNumber(a));
  GM_ASSIGN_OR_RETURN(const Term right, toNumber(b));
  const bool exact = left.is(Term::Kind::Int) && right.is(Term::Kind::Int);
  const std::partial_ordering order = exact ? left.asInt() <=> right.asInt() : left.asFloat() <=> right.asFloat();
  return (expr.name.ends_with('=') && std::is_eq(order)) ||
         (expr.name[0] == '<' ? std::is_lt(order) : std::is_gt(order));
}

}  // namespace graphmatch
