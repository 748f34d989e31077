#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// An integer that is known as a polynomial over symbols, or not at all. It is the algebra behind `Dim`, for every
/// dialect. Symbols are never negative. What a polynomial cannot say, such as a rounded quotient, becomes a symbol that
/// is named by its formula. An operation on an unknown Size, or one that overflows or grows too long, gives an unknown.
class Size {
 public:
  Size() = default;
  Size(int64_t number) : hint_(number) {}  // NOLINT(google-explicit-constructor): keeps formulas readable

  /// A `madeUp` symbol stands for a size of which nothing is known but its identity.
  static Size symbol(std::string name, bool madeUp = false);

  /// `dim`, with its text taken as the name of one symbol.
  static Size of(const Dim& dim);

  /// `dim`, with its text taken as a formula such as `2*s0 + 1`. `ranges` bound the symbols.
  static Size parse(const Dim& dim, std::span<const SymbolRange> ranges);

  /// A Size that came from a Dim keeps its spelling.
  Dim toDim() const;

  bool isKnown() const { return hint_ || symbolic_; }
  std::optional<int64_t> number() const { return symbolic_ ? std::nullopt : hint_; }
  bool mentionsMadeUpSymbol() const { return symbolic_ && symbolic_->madeUp; }

  /// The number, or else the value for the model's example inputs.
  std::optional<int64_t> hint() const { return hint_; }

  /// These are true only where they are certain.
  bool is(const Size& other) const;
  bool isAtLeast(const Size& other) const;
  bool isMultipleOf(const Size& other) const;

  /// Whether the two are certain not to be equal on every run.
  bool differsFrom(const Size& other) const;

  friend Size operator+(const Size& a, const Size& b);
  friend Size operator*(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b) { return a + b * -1; }

  /// `a / b` rounded down, for an `a` that is not negative and a positive `b`.
  friend Size quotient(const Size& a, const Size& b);

  /// The lesser of two sizes that are not negative.
  friend Size smaller(const Size& a, const Size& b);

  /// The size of two dimensions that are broadcast together.
  friend Size broadcast(const Size& a, const Size& b);

 private:
  class Parser;

  struct Symbol {
    std::string name;
    int64_t least = 0;
    std::optional<int64_t> most;

    bool operator==(const Symbol& other) const { return name == other.name; }
    bool operator<(const Symbol& other) const { return name < other.name; }
  };

  /// A product of symbols, sorted; and the coefficient of each.
  using Monomial = std::vector<Symbol>;
  using Polynomial = std::map<Monomial, int64_t>;

  struct Symbolic {
    Polynomial terms;
    std::string text;
    bool madeUp = false;
    std::vector<std::string> covers;  ///< Sizes that are this one or 1.
    std::string coveredBy;            ///< A size that is 1 only if this one is.
  };

  static Size from(Polynomial terms, bool madeUp, std::optional<int64_t> hint = std::nullopt);
  static Size formula(std::string text, const Size& a, const Size& b, Symbolic relations);
  static std::string textOf(const Polynomial& terms);
  static Size exactQuotient(const Size& a, const Size& b);
  Size withHint(std::optional<int64_t> hint) const;
  Polynomial terms() const;
  std::string text() const;
  bool covers(const Size& other) const;

  std::optional<int64_t> hint_;
  std::shared_ptr<const Symbolic> symbolic_;
};

using Sizes = std::vector<Size>;

/// The product of `sizes`.
Size productOf(std::span<const Size> sizes);

}  // namespace graphmatch
