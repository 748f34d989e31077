#include "run/size_formula.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>

#include "base/failure.h"
#include "compute/functions.h"

namespace graphmatch {
namespace {

constexpr size_t kLongestFormula = 1000;

/// Recursive descent. After a fault, or a symbol without a value, it goes on with 1.
///
///     sum:      ["-"] product {("+" | "-") product}
///     product:  power {("*" | "//") power}
///     power:    (integer | name | [name] "(" sum {"," sum} ")") ["**" integer]
class Formula {
 public:
  Formula(std::string_view text, SymbolLookup valueOf) : rest_(text), valueOf_(valueOf) {}

  std::optional<int64_t> evaluate() {
    if (rest_.size() > kLongestFormula) return std::nullopt;
    const int64_t number = sum();
    return isSound_ && trim(rest_).empty() ? std::optional(number) : std::nullopt;
  }

 private:
  int64_t orFault(std::optional<int64_t> number) {
    isSound_ = isSound_ && number.has_value();
    return number.value_or(1);
  }

  int64_t divide(const compute::Binary& division, int64_t a, int64_t b) {
    return b == 0 ? orFault({}) : division.integer(a, b);
  }

  int64_t sum() {
    int64_t total = accept("-") ? -product() : product();
    while (true) {
      if (accept("+")) {
        total = compute::addSizes(total, product());
      } else if (accept("-")) {
        total = compute::addSizes(total, -product());
      } else {
        return total;
      }
    }
  }

  int64_t product() {
    int64_t total = power();
    while (true) {
      if (accept("*")) {
        total = compute::multiplySizes(total, power());
      } else if (accept("//")) {
        total = divide(compute::kFloorDivide, total, power());
      } else {
        return total;
      }
    }
  }

  int64_t power() {
    constexpr int64_t kHighestExponent = 64;
    const int64_t base = operand();
    if (!accept("**")) return base;
    int64_t total = 1;
    for (int64_t left = std::min(orFault(parseInt(word())), kHighestExponent); left > 0; --left)
      total = compute::multiplySizes(total, base);
    return total;
  }

  int64_t operand() {
    const std::string_view name = word();
    if (!accept("(")) {
      if (name.empty()) return orFault({});
      return compute::addSizes(orFault(absl::ascii_isdigit(name[0]) ? parseInt(name) : valueOf_(name)), 0);
    }
    int64_t total = sum();
    bool isComplete = name.empty();
    while (accept(",")) {
      total = apply(absl::AsciiStrToLower(std::string(name)), total, sum());
      isComplete = true;
    }
    return accept(")") && isComplete ? total : orFault({});
  }

  int64_t apply(std::string_view function, int64_t a, int64_t b) {
    if (function == "max") return std::max(a, b);
    if (function == "min") return std::min(a, b);
    if (function == "broadcast") return a == 1 ? b : a;
    return function == "mod" || function == "pythonmod" ? divide(compute::kFloorRemainder, a, b) : orFault({});
  }

  bool accept(std::string_view token) {
    rest_ = trim(rest_);
    const bool isThere = rest_.starts_with(token);
    if (isThere) rest_.remove_prefix(token.size());
    return isThere;
  }

  std::string_view word() {
    rest_ = trim(rest_);
    const auto endsWord = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
    const std::string_view taken(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), endsWord));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  SymbolLookup valueOf_;
  bool isSound_ = true;
};

}  // namespace

std::optional<int64_t> evaluateFormula(std::string_view text, SymbolLookup valueOf) {
  return Formula(text, valueOf).evaluate();
}

bool isFormula(std::string_view text) {
  bool isOneSymbol = false;
  const auto sampleOf = [&](std::string_view symbol) {
    constexpr int64_t kSample = 7;
    isOneSymbol = symbol == text;
    return std::optional(kSample);
  };
  return evaluateFormula(text, sampleOf) && !isOneSymbol;
}

std::set<std::string> symbolsIn(const Dim& size) {
  if (!size.isSymbolic()) return {};
  if (!isFormula(size.expression())) return {size.expression()};
  std::set<std::string> symbols;
  evaluateFormula(size.expression(), [&](std::string_view symbol) {
    symbols.emplace(symbol);
    return std::optional<int64_t>();
  });
  return symbols;
}

}  // namespace graphmatch
