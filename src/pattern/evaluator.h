#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "pattern/expr.h"
#include "pattern/functions.h"
#include "pattern/scratch.h"

namespace graphmatch {

/// What the variables of an expression stand for.
struct Environment {
  const std::vector<Term>* slots = nullptr;  ///< By `Expr::slot`; None for a variable that is not bound.
  std::span<Node* const> nodes;              ///< The matched nodes.
  GraphFacts* facts = nullptr;               ///< Null when there is no model.
};

/// Computes the expressions of guards and replacements. Results are Terms; a size that is not static is an Opaque
/// with its expression, or with no text if it is unknown. An error means "cannot tell" and says why: it makes a guard
/// fail, even under `not`, unless `and` or `or` is decided by its other side.
class Evaluator {
 public:
  Evaluator(Scratch& scratch, const Environment& environment) : scratch_(scratch), environment_(environment) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  absl::StatusOr<Term> evaluate(const Expr& expr);
  absl::StatusOr<bool> holds(const Expr& expr);

  /// The type that an annotation spells: `f32[1, dim(%x, 0)]`, `like(%y)`, `like(%y, f32)`, `int`.
  absl::StatusOr<Type> evaluateType(const Expr& expr);

  /// Whether the two are equal. A number equals a one-element constant that holds it, and likewise for lists. A string
  /// equals the dtype, device or layout that it spells.
  absl::StatusOr<bool> equal(const Term& a, const Term& b, bool approximately = false);

  /// Whether `number` is the model's own code for `dtype`.
  bool encodesDtype(const Term& number, const Term& dtype) const;

  /// `term` as one kind of thing, looking into a constant value if need be.
  absl::StatusOr<Tensor> toTensor(const Term& term);
  absl::StatusOr<Term> toNumber(const Term& term);
  absl::StatusOr<int64_t> toInteger(const Term& term);
  absl::StatusOr<Term> toList(const Term& term);
  absl::StatusOr<std::vector<int64_t>> toIntegers(const Term& term);

  /// The content of a Tensor or of a constant Value; otherwise null.
  const Tensor* contentOf(const Term& term) const;

  /// Whether each value in `term` is a constant.
  bool isKnown(const Term& term) const;

  Scratch& scratch() const { return scratch_; }
  const Environment& environment() const { return environment_; }

  /// Whether an expression may call the model's operators, as in a replacement.
  virtual bool callsOperators() const { return false; }

  /// A new weight called `name`, which only a replacement can make.
  virtual absl::StatusOr<Term> makeWeight(const Tensor& content, std::string_view name);

 protected:
  /// Evaluates a call of a model's operator, which only a replacement can do.
  virtual absl::StatusOr<Term> evaluateCall(const Expr& call);

  /// The values of the arguments of `call`, as `function` takes them; and its result for them.
  absl::StatusOr<std::vector<Term>> argumentsFor(const BuiltinFunction& function, const Expr& call);
  absl::StatusOr<Term> applyFunction(const BuiltinFunction& function, const Expr& call,
                                     std::span<const Term> arguments);

 private:
  absl::StatusOr<std::vector<Term>> evaluateAll(std::span<const Expr> exprs);
  absl::StatusOr<Term> evaluateElementwise(const Expr& expr);
  absl::StatusOr<Term> evaluateSubscripts(const Expr& expr);
  absl::StatusOr<Term> applySubscripts(const Term& base, std::span<const Expr> subscripts);
  bool hasManyElements(const Term& term) const;
  absl::StatusOr<Term> evaluateChoice(const Expr& choice);
  absl::StatusOr<Term> evaluateOperator(const Expr& expr);
  absl::StatusOr<Term> applyOperator(const Expr& expr, std::span<const Term> operands);
  absl::StatusOr<bool> evaluateLogic(const Expr& expr);
  absl::StatusOr<bool> compare(const Expr& expr, const Term& a, const Term& b);
  absl::Status checkSpelling(const Term& typed, const Term& other);
  absl::StatusOr<bool> testSides(const Expr& comparison, const Term& a, const Term& b, bool wantsEqual);
  absl::StatusOr<bool> testEquality(const Term& a, const Term& b, bool wantsEqual, bool approximately);
  absl::StatusOr<bool> testElements(const Term& many, const Term& number, bool wantsEqual, bool approximately);
  absl::StatusOr<bool> holdSameNumbers(const Term& a, const Term& b, bool approximately);
  absl::StatusOr<bool> equalTensors(const Tensor& a, const Tensor& b, bool approximately);
  absl::StatusOr<bool> equalLists(const Term& a, const Term& b, bool approximately);
  absl::StatusOr<bool> equalNumbers(const Term& a, const Term& b, bool approximately);
  absl::StatusOr<Dim> evaluateDim(const Expr& expr);
  absl::StatusOr<Type> evaluateLike(const Expr& expr);

  Scratch& scratch_;
  Environment environment_;
};

/// Whether a one-element `constant` acts as a plain number in `user`, rather than raising the rank by broadcasting.
bool actsAsScalar(const Value* constant, const Tensor& content, const Node& user);

}  // namespace graphmatch
