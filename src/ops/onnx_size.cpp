#include "ops/onnx_size.h"

#include <algorithm>
#include <iterator>

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace graphmatch::onnx_inference {
namespace {

constexpr size_t kLongestFormula = 80;

/// `text` as the operand of an operator.
std::string enclosed(const std::string& text) {
  const bool plain = std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  return plain ? text : cat('(', text, ')');
}

void appendMonomial(std::string& out, const std::vector<std::string>& factors, int64_t coefficient) {
  std::string digits = cat(coefficient);
  if (coefficient < 0) digits.erase(0, 1);
  if (!out.empty()) out += coefficient < 0 ? " - " : " + ";
  if (out.empty() && coefficient < 0) out += '-';
  if (factors.empty() || digits != "1") append(out, digits, factors.empty() ? "" : "*");
  out += join(factors, "*", enclosed);
}

}  // namespace

Size Size::symbol(std::string name, bool madeUp) { return from({{{std::move(name)}, 1}}, madeUp); }

Size Size::of(const Dim& dim) {
  if (dim.isSymbolic()) return symbol(dim.expression());
  return dim.isStatic() ? Size(dim.size()) : Size();
}

Dim Size::toDim() const {
  if (symbolic_) return Dim::symbolic(symbolic_->text);
  return number_ ? Dim(*number_) : Dim();
}

Size Size::from(Polynomial terms, bool madeUp) {
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  if (terms.empty()) return 0;
  const auto& [firstFactors, firstCoefficient] = *terms.begin();
  if (terms.size() == 1 && firstFactors.empty()) return firstCoefficient;
  std::string text;
  if (terms.size() == 1 && firstFactors.size() == 1 && firstCoefficient == 1) {
    text = firstFactors.front();
  } else {
    for (const auto& [factors, coefficient] : terms) {
      if (!factors.empty()) appendMonomial(text, factors, coefficient);
    }
    if (firstFactors.empty()) appendMonomial(text, {}, firstCoefficient);
  }
  if (text.size() > kLongestFormula) return {};
  Size size;
  size.symbolic_ = std::make_shared<const Symbolic>(Symbolic{std::move(terms), std::move(text), madeUp});
  return size;
}

Size Size::formula(std::string text, const Size& a, const Size& b, Symbolic relations) {
  if (text.size() > kLongestFormula) return {};
  relations.terms = {{{text}, 1}};
  relations.text = std::move(text);
  relations.madeUp = a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol();
  Size size;
  size.symbolic_ = std::make_shared<const Symbolic>(std::move(relations));
  return size;
}

Size::Polynomial Size::terms() const {
  return symbolic_ ? symbolic_->terms : Polynomial{{std::vector<std::string>(), number_.value_or(0)}};
}

std::string Size::text() const { return symbolic_ ? symbolic_->text : cat(number_.value_or(0)); }

bool Size::is(const Size& other) const {
  if (symbolic_ && other.symbolic_) return symbolic_->text == other.symbolic_->text;
  return number_ && number_ == other.number_;
}

bool Size::isAtLeast(const Size& other) const {
  if (number_ && other.number_) return *number_ >= *other.number_;
  const Size difference = *this - other;
  const Polynomial terms = difference.terms();
  return difference.isKnown() &&
         std::all_of(terms.begin(), terms.end(), [](const auto& term) { return term.second >= 0; });
}

Size operator+(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (int64_t sum = 0; a.number_ && b.number_)
    return __builtin_add_overflow(*a.number_, *b.number_, &sum) ? Size() : sum;
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  Size::Polynomial sum = a.terms();
  for (const auto& [factors, coefficient] : b.terms()) {
    int64_t& total = sum[factors];
    if (__builtin_add_overflow(total, coefficient, &total)) return {};
  }
  return Size::from(std::move(sum), a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol());
}

Size operator*(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  int64_t part = 0;
  if (a.number_ && b.number_) return __builtin_mul_overflow(*a.number_, *b.number_, &part) ? Size() : part;
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  Size::Polynomial product;
  const Size::Polynomial rightTerms = b.terms();
  for (const auto& [left, x] : a.terms()) {
    for (const auto& [right, y] : rightTerms) {
      std::vector<std::string> factors;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(factors));
      int64_t& total = product[factors];
      if (__builtin_mul_overflow(x, y, &part) || __builtin_add_overflow(total, part, &total)) return {};
    }
  }
  return Size::from(std::move(product), a.mentionsMadeUpSymbol() || b.mentionsMadeUpSymbol());
}

// Finds the quotient if `b` is one term that divides each of `a`'s, or if `a` is a whole multiple of `b`.
Size Size::exactQuotient(const Size& a, const Size& b) {
  const Polynomial dividend = a.terms();
  const Polynomial divisor = b.terms();
  const auto& [divisorFactors, divisorCoefficient] = *divisor.rbegin();
  if (divisorCoefficient <= 0) return {};
  if (divisor.size() > 1) {
    const Size multiple = dividend.rbegin()->second / divisorCoefficient;
    return (multiple * b).is(a) ? multiple : Size();
  }
  Polynomial result;
  for (const auto& [factors, coefficient] : dividend) {
    std::vector<std::string> rest;
    std::set_difference(factors.begin(), factors.end(), divisorFactors.begin(), divisorFactors.end(),
                        std::back_inserter(rest));
    if (coefficient % divisorCoefficient != 0 || rest.size() + divisorFactors.size() != factors.size()) return {};
    result[rest] = coefficient / divisorCoefficient;
  }
  return from(std::move(result), a.mentionsMadeUpSymbol());
}

Size quotient(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown() || a.number_.value_or(0) < 0 || b.number_.value_or(1) <= 0) return {};
  if (a.number_ && b.number_) return *a.number_ / *b.number_;
  if (b.is(1)) return a;
  const Size exact = Size::exactQuotient(a, b);
  return exact.isKnown() ? exact : Size::formula(cat(enclosed(a.text()), "//", enclosed(b.text())), a, b, {});
}

Size smaller(const Size& a, const Size& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (a.isAtLeast(b)) return b;
  if (b.isAtLeast(a)) return a;
  if (a.number_ && !b.number_) return smaller(b, a);
  return Size::formula(cat("min(", a.text(), ", ", b.text(), ')'), a, b, {.coveredBy = b.isAtLeast(1) ? a.text() : ""});
}

bool Size::covers(const Size& other) const {
  if (other.is(1) || is(other) || (number_ && !is(1))) return true;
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
  for (const Size* side : {&a, &b})
    covers.insert(covers.end(), side->symbolic_->covers.begin(), side->symbolic_->covers.end());
  return Size::formula(cat("broadcast(", a.text(), ", ", b.text(), ')'), a, b, {.covers = std::move(covers)});
}

}  // namespace graphmatch::onnx_inference
