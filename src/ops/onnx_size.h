#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graphmatch/ir/type.h"

namespace graphmatch::onnx_inference {

/// An integer that is known as a polynomial over symbols, or not at all. Symbols are never negative. What a polynomial
/// cannot say, such as a rounded quotient, becomes a symbol that is named by its formula. An operation that overflows
/// or grows too long gives an unknown Size.
class Size {
 public:
  Size() = default;
  Size(int64_t number) : number_(number) {}  // NOLINT(google-explicit-constructor): keeps formulas readable

  /// A `madeUp` symbol stands for a size of which nothing is known but its identity.
  static Size symbol(std::string name, bool madeUp = false);
  static Size of(const Dim& dim);
  Dim toDim() const;

  bool isKnown() const { return number_ || symbolic_; }
  std::optional<int64_t> number() const { return number_; }
  bool mentionsMadeUpSymbol() const { return symbolic_ && symbolic_->madeUp; }

  /// These are true only where they are certain.
  bool is(const Size& other) const;
  bool isAtLeast(const Size& other) const;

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
  /// The coefficient of each sorted product of symbols.
  using Polynomial = std::map<std::vector<std::string>, int64_t>;

  struct Symbolic {
    Polynomial terms;
    std::string text;
    bool madeUp = false;
    std::vector<std::string> covers;  ///< Sizes that are this one or 1.
    std::string coveredBy;            ///< A size that is 1 only if this one is.
  };

  static Size from(Polynomial terms, bool madeUp);
  static Size formula(std::string text, const Size& a, const Size& b, Symbolic relations);
  static Size exactQuotient(const Size& a, const Size& b);
  Polynomial terms() const;
  std::string text() const;
  bool covers(const Size& other) const;

  std::optional<int64_t> number_;
  std::shared_ptr<const Symbolic> symbolic_;
};

using Sizes = std::vector<Size>;

}  // namespace graphmatch::onnx_inference
