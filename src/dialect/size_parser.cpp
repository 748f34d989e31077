// Reads the text of a symbolic size as a polynomial.
#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "dialect/size.h"

namespace graphmatch {
namespace {

constexpr size_t kLongestParsedFormula = 400;
constexpr int64_t kHighestPower = 8;

}  // namespace

/// Recursive descent. Each member gives an unknown Size where the text is something else.
///
///     sum:      ["-"] product {("+" | "-") product}
///     product:  power {"*" power}
///     power:    (integer | name | name "(" ... ")" | "(" ... ")") ["**" integer]
class Size::Parser {
 public:
  Parser(std::string_view text, std::span<const SymbolRange> ranges) : text_(text), rest_(text), ranges_(ranges) {}

  /// The polynomial that the text spells, or else one symbol for all of it.
  Size parse() {
    const Size polynomial = text_.size() <= kLongestParsedFormula ? sum() : Size();
    return polynomial.isKnown() && trim(rest_).empty() ? polynomial : symbolNamed(text_);
  }

 private:
  Size sum() {
    Size total = accept("-") ? Size(0) - product() : product();
    while (total.isKnown()) {
      if (accept("+")) {
        total = total + product();
      } else if (accept("-")) {
        total = total - product();
      } else {
        break;
      }
    }
    return total;
  }

  Size product() {
    Size total = power();
    while (total.isKnown() && accept("*")) total = total * power();
    return total;
  }

  Size power() {
    Size base = operand();
    if (!accept("**")) return base;
    const int64_t exponent = parseInt(word()).value_or(-1);
    if (exponent < 0 || exponent > kHighestPower) return {};
    return productOf(Sizes(exponent, base));
  }

  Size operand() {
    const std::string_view name = word();
    if (!rest_.starts_with('(')) {
      if (name.empty()) return {};
      const std::optional<int64_t> number = parseInt(name);
      return number ? Size(*number) : symbolNamed(name);
    }
    const std::optional<std::string_view> inner = parenthesised();
    if (!inner) return {};
    return name.empty() ? Parser(*inner, ranges_).parse() : symbolNamed(cat(name, '(', *inner, ')'));
  }

  Size symbolNamed(std::string_view name) const {
    Symbol symbol{std::string(name)};
    for (const SymbolRange& range : ranges_) {
      if (range.symbol != name) continue;
      symbol.least = std::max<int64_t>(range.min.value_or(0), 0);
      symbol.most = range.max;
    }
    return from({{{symbol}, 1}}, false);
  }

  bool accept(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view word() {
    rest_ = trim(rest_);
    const auto isWordCharacter = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    const std::string_view taken(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), isWordCharacter));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Takes an opening parenthesis, its partner and what lies between, which it returns.
  std::optional<std::string_view> parenthesised() {
    int depth = 0;
    for (size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == '(') ++depth;
      if (rest_[at] == ')') --depth;
      if (depth > 0) continue;
      const std::string_view inner = rest_.substr(1, at - 1);
      rest_.remove_prefix(at + 1);
      return inner;
    }
    return std::nullopt;
  }

  std::string_view text_;
  std::string_view rest_;
  std::span<const SymbolRange> ranges_;
};

Size Size::parse(const Dim& dim, std::span<const SymbolRange> ranges) {
  if (!dim.isSymbolic()) return of(dim);
  Size size = Parser(dim.expression(), ranges).parse();
  if (!size.symbolic_) return size;
  size.hint_ = dim.hint();
  size.symbolic_ = std::make_shared<const Symbolic>(Symbolic{size.symbolic_->terms, dim.expression()});
  return size;
}

}  // namespace graphmatch
