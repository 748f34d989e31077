#include "dialect/size.h"

#include <algorithm>
#include <iterator>

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace graphmatch {
namespace {

// These bound the cost of one operation.
constexpr size_t kLongestFormula = 200;
constexpr int kMostQuotientTerms = 64;

/// `text` as the operand of an operator.
std::string enclosed(const std::string& text) {
  const bool plain = std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  return plain ? text : cat('(', text, ')');
}

std::optional<int64_t> checkedSum(std::optional<int64_t> a, std::optional<int64_t> b) {
  int64_t sum = 0;
  if (!a || !b || __builtin_add_overflow(*a, *b, &sum)) return std::nullopt;
  return sum;
}

std::optional<int64_t> checkedProduct(std::optional<int64_t> a, std::optional<int64_t> b) {
  int64_t product = 0;
  if (!a || !b || __builtin_mul_overflow(*a, *b, &product)) return std::nullopt;
  return product;
}

/// The term of the highest degree, and the last by name among those. Multiplying keeps that order, as division needs.
template <typename Polynomial>
auto leadingTerm(const Polynomial& terms) {
  const auto hasLowerDegree = [](const auto& a, const auto& b) { return a.first.size() < b.first.size(); };
  return *std::max_element(terms.rbegin(), terms.rend(), hasLowerDegree);
}

}  // namespace

Size Size::symbol(std::string name, bool madeUp) { return from({{{Symbol{std::move(name)}}, 1}}, madeUp); }

Size Size::of(const Dim& dim) {
  if (dim.isSymbolic()) return symbol(dim.expression()).withHint(dim.hint());
  return dim.isStatic() ? Size(dim.size()) : Size();
}

Dim Size::toDim() const {
  if (symbolic_) return Dim::symbolic(symbolic_->text, hint_);
  return hint_ ? Dim(*hint_) : Dim();
}

Size Size::withHint(std::optional<int64_t> hint) const {
  Size size = *this;
  if (symbolic_) size.hint_ = hint;
  return size;
}

std::string Size::textOf(const Polynomial& terms) {
  std::string text;
  const auto appendTerm = [&](const Monomial& factors, int64_t coefficient) {
    std::string digits = cat(coefficient);
    if (coefficient < 0) digits.erase(0, 1);
    if (!text.empty()) text += coefficient < 0 ? " - " : " + ";
    if (text.empty() && coefficient < 0) text += '-';
    if (factors.empty() || digits != "1") append(text, digits, factors.empty() ? "" : "*");
    text += join(factors, "*", [](const Symbol& factor) { return enclosed(factor.name); });
  };
  for (const auto& [factors, coefficient] : terms) {
    if (!factors.empty()) appendTerm(factors, coefficient);
  }
  if (const auto constant = terms.find({}); constant != terms.end()) appendTerm({}, constant->second);
  return text;
}

Size Size::from(Polynomial terms, bool madeUp, std::optional<int64_t> hint) {
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  if (terms.empty()) return 0;
  const auto& [firstFactors, firstCoefficient] = *terms.begin();
  if (terms.size() == 1 && firstFactors.empty()) return firstCoefficient;
  const bool isLoneSymbol = terms.size() == 1 && firstFactors.size() == 1 && firstCoefficient == 1;
  std::string text = isLoneSymbol ? firstFactors.front().name : textOf(terms);
  if (text.size() > kLongestFormula) return {};
  Size size;
  size.hint_ = hint;
  size.symbolic_ = std::make_shared<const Symbolic>(Symbolic{std::move(terms), std::move(text), madeUp});
  return size;
}

Size Size::formula(std::string text, const Size& a, const Size& b, Symbolic relations) {
  if (text.size() > kLongestFormula) return {};
  relations.terms = {{{Symbol{text}}, 1}};
  relations.text = std::move(text);
  relations.madeUp = a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol();
  Size size;
  size.symbolic_ = std::make_shared<const Symbolic>(std::move(relations));
  return size;
}

Size::Polynomial Size::terms() const {
  return symbolic_ ? symbolic_->terms : Polynomial{{Monomial(), hint_.value_or(0)}};
}

std::string Size::text() const { return symbolic_ ? symbolic_->text : cat(hint_.value_or(0)); }

bool Size::is(const Size& other) const {
  if (symbolic_ && other.symbolic_) return symbolic_->terms == other.symbolic_->terms;
  return number() && number() == other.number();
}

bool Size::isAtLeast(const Size& other) const {
  if (number() && other.number()) return number() >= other.number();
  const Size difference = *this - other;
  if (!difference.isKnown() || difference.hint_.value_or(0) < 0) return false;
  std::optional<int64_t> lowest = 0;
  for (const auto& [factors, coefficient] : difference.terms()) {
    std::optional<int64_t> term = coefficient;
    for (const Symbol& factor : factors) term = checkedProduct(term, coefficient > 0 ? factor.least : factor.most);
    lowest = checkedSum(lowest, term);
  }
  return lowest && *lowest >= 0;
}

bool Size::isMultipleOf(const Size& other) const { return exactQuotient(*this, other).isKnown(); }

bool Size::differsFrom(const Size& other) const {
  if (hint_ && other.hint_) return hint_ != other.hint_;
  return isAtLeast(other + 1) || other.isAtLeast(*this + 1);
}

Size operator+(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  const std::optional<int64_t> hint = checkedSum(a.hint_, b.hint_);
  if (a.number() && b.number()) return hint ? Size(*hint) : Size();
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  Size::Polynomial sum = a.terms();
  for (const auto& [factors, coefficient] : b.terms()) {
    const std::optional<int64_t> total = checkedSum(sum[factors], coefficient);
    if (!total) return {};
    sum[factors] = *total;
  }
  return Size::from(std::move(sum), a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol(), hint);
}

Size operator*(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  const std::optional<int64_t> hint = checkedProduct(a.hint_, b.hint_);
  if (a.number() && b.number()) return hint ? Size(*hint) : Size();
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  Size::Polynomial product;
  const Size::Polynomial rightTerms = b.terms();
  for (const auto& [left, x] : a.terms()) {
    for (const auto& [right, y] : rightTerms) {
      Size::Monomial factors;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(factors));
      const std::optional<int64_t> total = checkedSum(product[factors], checkedProduct(x, y));
      if (!total) return {};
      product[factors] = *total;
    }
  }
  return Size::from(std::move(product), a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol(), hint);
}

/// Long division. Unknown unless it leaves no remainder.
Size Size::exactQuotient(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  const auto [divisorFactors, divisorCoefficient] = leadingTerm(b.terms());
  if (divisorCoefficient <= 0) return {};
  Size result = 0;
  Size remainder = a;
  for (int step = 0; step < kMostQuotientTerms && remainder.isKnown(); ++step) {
    if (remainder.is(0)) return result;
    const auto [factors, coefficient] = leadingTerm(remainder.terms());
    Monomial rest;
    std::set_difference(factors.begin(), factors.end(), divisorFactors.begin(), divisorFactors.end(),
                        std::back_inserter(rest));
    if (coefficient % divisorCoefficient != 0 || rest.size() + divisorFactors.size() != factors.size()) break;
    const Size term = from({{rest, coefficient / divisorCoefficient}}, a.mentionsMadeUpSymbol());
    result = result + term;
    remainder = remainder - term * b;
  }
  return {};
}

Size quotient(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown() || a.number().value_or(0) < 0 || b.number().value_or(1) <= 0) return {};
  std::optional<int64_t> hint;
  if (a.hint_ && b.hint_ && *a.hint_ >= 0 && *b.hint_ > 0) hint = *a.hint_ / *b.hint_;
  if (hint && a.number() && b.number()) return *hint;
  if (b.is(1)) return a;
  const Size exact = Size::exactQuotient(a, b);
  if (exact.isKnown()) return exact.withHint(hint);
  return Size::formula(cat(enclosed(a.text()), "//", enclosed(b.text())), a, b, {}).withHint(hint);
}

Size smaller(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (a.isAtLeast(b)) return b;
  if (b.isAtLeast(a)) return a;
  if (a.number() && !b.number()) return smaller(b, a);
  const std::string text = cat("min(", a.text(), ", ", b.text(), ')');
  const Size least = Size::formula(text, a, b, {.coveredBy = b.isAtLeast(1) ? a.text() : ""});
  return least.withHint(a.hint_ && b.hint_ ? std::min(a.hint_, b.hint_) : std::nullopt);
}

bool Size::covers(const Size& other) const {
  if (other.is(1) || is(other) || (number() && !is(1))) return true;
  if (!symbolic_ || !other.symbolic_) return false;
  const std::vector<std::string>& covered = symbolic_->covers;
  return other.symbolic_->coveredBy == symbolic_->text ||
         std::find(covered.begin(), covered.end(), other.symbolic_->text) != covered.end();
}

Size broadcast(const Size& a, const Size& b) {
  if (a.covers(b)) return a;
  if (b.covers(a)) return b;
  if (!a.symbolic_ || !b.symbolic_) return {};
  if (b.text() < a.text()) return broadcast(b, a);
  std::vector<std::string> covers = {a.text(), b.text()};
  for (const Size* side : {&a, &b}) {
    covers.insert(covers.end(), side->symbolic_->covers.begin(), side->symbolic_->covers.end());
  }
  return Size::formula(cat("broadcast(", a.text(), ", ", b.text(), ')'), a, b, {.covers = std::move(covers)});
}

Size productOf(std::span<const Size> sizes) {
  Size product = 1;
  for (const Size& size : sizes) product = product * size;
  return product;
}

}  // namespace graphmatch
