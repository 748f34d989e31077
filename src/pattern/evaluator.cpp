#include "pattern/evaluator.h"

#include <algorithm>

#include <absl/container/inlined_vector.h>

#include "base/failure.h"
#include "base/word_list.h"
#include "compute/functions.h"
#include "graphmatch/base/limits.h"
#include "ir/spelling.h"
#include "pattern/arithmetic.h"
#include "pattern/elements.h"
#include "pattern/needs_constant.h"

namespace graphmatch {
namespace {

/// Whether `items` nest at most `levels` deep and fit into `room`, from which they are subtracted.
bool fitsLimits(std::span<const Term> items, int levels, size_t& room) {
  if (items.empty()) return true;
  if (levels == 0 || items.size() > room) return false;
  room -= items.size();
  return std::all_of(items.begin(), items.end(),
                     [&](const Term& item) { return fitsLimits(item.items(), levels - 1, room); });
}

absl::StatusOr<Term> asTerm(const absl::StatusOr<bool>& flag) {
  if (!flag.ok()) return flag.status();
  return Term::boolean(*flag);
}

}  // namespace

absl::StatusOr<std::vector<Term>> Evaluator::evaluateAll(std::span<const Expr> exprs) {
  std::vector<Term> terms;
  for (const Expr& expr : exprs) {
    GM_ASSIGN_OR_RETURN(const Term term, evaluate(expr));
    const std::span<const Term> items = expr.is(Expr::Kind::Spread) ? term.items() : std::span(&term, 1);
    terms.insert(terms.end(), items.begin(), items.end());
  }
  // Variables let a few lines build a list that is exponentially large, or as deep as the file is long.
  size_t room = limits::kListItems;
  if (!fitsLimits(terms, limits::kTermNesting, room))
    return overLimit("a list is too large: it has more than ", limits::kListItems, " items or ", limits::kTermNesting,
                     " levels");
  return terms;
}

absl::StatusOr<Term> Evaluator::evaluate(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::Literal: return expr.literal;
    case Expr::Kind::Near: return evaluate(expr.children[0]);
    case Expr::Kind::Choice: return evaluateChoice(expr);
    case Expr::Kind::Operator: return evaluateOperator(expr);
    case Expr::Kind::Subscript: return evaluateSubscripts(expr);
    case Expr::Kind::Call:
    case Expr::Kind::Label: return evaluateCall(expr);
    case Expr::Kind::Variable:
      if (expr.slot < 0 || !environment_.slots) break;
      return (*environment_.slots)[expr.slot];
    case Expr::Kind::Spread: {
      GM_ASSIGN_OR_RETURN(const Term items, evaluate(expr.children[0]));
      return toList(items);
    }
    case Expr::Kind::List: {
      GM_ASSIGN_OR_RETURN(const std::vector<Term> items, evaluateAll(expr.children));
      return scratch_.list(items);
    }
    case Expr::Kind::Function: {
      if (expr.name == "if") {
        GM_ASSIGN_OR_RETURN(const bool condition, holds(expr.children[0]));
        return evaluate(expr.children[condition ? 1 : 2]);
      }
      const BuiltinFunction* function = findFunction(expr.name);
      if (!function->apply) break;
      GM_ASSIGN_OR_RETURN(const std::vector<Term> arguments, argumentsFor(*function, expr));
      return applyFunction(*function, expr, arguments);
    }
    case Expr::Kind::Type: {
      // The shape of a tensor literal, which `tensor` then fills.
      GM_ASSIGN_OR_RETURN(const Type type, evaluateType(expr));
      Tensor empty{.dtype = type.dtype};
      for (const Dim& dim : type.shape.value_or(Shape(1))) empty.dims.push_back(dim.isStatic() ? dim.size() : -1);
      GM_RETURN_IF_ERROR(empty.validate());
      return scratch_.tensor(empty);
    }
    default: break;
  }
  return invalid(quote(expr.text), " has no value here");
}

absl::StatusOr<Term> Evaluator::evaluateCall(const Expr& call) {
  return invalid(quote(call.text), " has no value here");
}

absl::StatusOr<Term> Evaluator::makeWeight(const Tensor& /*content*/, std::string_view /*name*/) {
  return invalid("only a replacement can name a weight");
}

absl::StatusOr<std::vector<Term>> Evaluator::argumentsFor(const BuiltinFunction& function, const Expr& call) {
  if (!function.reduces) return evaluateAll(call.children);
  GM_ASSIGN_OR_RETURN(const Term operand, evaluateElementwise(call.children[0]));
  // In `$m = $w == 0`, the comparison has already been reduced to one bool, so `any($m)` would mislead.
  if (operand.is(Term::Kind::Bool) && call.children[0].is(Expr::Kind::Variable))
    return invalid(printable(call.children[0].text), " is one bool; write the comparison inside ", call.name, "()");
  GM_ASSIGN_OR_RETURN(std::vector<Term> arguments, evaluateAll(std::span(call.children).subspan(1)));
  arguments.insert(arguments.begin(), operand);
  return arguments;
}

absl::StatusOr<Term> Evaluator::applyFunction(const BuiltinFunction& function, const Expr& call,
                                              std::span<const Term> arguments) {
  absl::StatusOr<Term> result = guarded([&] { return function.apply(*this, arguments); });
  return absl::IsFailedPrecondition(result.status()) ? needsConstant(call, arguments, *this) : result;
}

absl::StatusOr<Term> Evaluator::evaluateElementwise(const Expr& expr) {
  const bool isComparison = isAmong(expr.name, "== != < <= > >=");
  if (!expr.is(Expr::Kind::Operator) || !(isComparison || isAmong(expr.name, "and or not"))) return evaluate(expr);
  return guarded([&]() -> absl::StatusOr<Term> {
    std::vector<Term> operands;
    for (const Expr& child : expr.children) {
      if (child.is(Expr::Kind::Near)) fail("'~' does not go element by element; use allclose()");
      operands.push_back(orFail(evaluateElementwise(child)));
    }
    if (isComparison) return compareElements(*this, expr.name, operands[0], operands[1]);
    for (Term& operand : operands)
      operand = compareElements(*this, expr.name == "not" ? "==" : "!=", operand, Term::integer(0));
    if (expr.name == "not") return operands[0];
    return combineElements(*this, expr.name == "and" ? compute::kBitAnd : compute::kBitOr, operands[0], operands[1]);
  });
}

absl::StatusOr<Term> Evaluator::evaluateChoice(const Expr& choice) {
  absl::Status firstFailure;
  for (const Expr& alternative : choice.children) {
    absl::StatusOr<Term> term = evaluate(alternative);
    if (term.ok()) return term;
    firstFailure.Update(term.status());
  }
  return firstFailure;
}

absl::StatusOr<bool> Evaluator::holds(const Expr& expr) {
  GM_ASSIGN_OR_RETURN(const Term term, evaluate(expr));
  if (callsOperators() && term.asValue() && !contentOf(term)) {
    return invalid("a condition is decided at rewrite time, when ", printable(expr.text), " is not known");
  }
  if (term.asTensor() && hasManyElements(term))
    return invalid("expected one number, found ", spell(term), "; write all(...) or any(...)");
  GM_ASSIGN_OR_RETURN(const Term flag, toNumber(term));
  return flag.asFloat() != 0;
}

absl::StatusOr<bool> Evaluator::evaluateLogic(const Expr& expr) {
  absl::StatusOr<bool> left = holds(expr.children[0]);
  if (expr.name == "not") return left.ok() ? absl::StatusOr<bool>(!*left) : left;
  const bool decisive = expr.name == "or";
  if (left.ok() && *left == decisive) return decisive;
  absl::StatusOr<bool> right = holds(expr.children[1]);
  if (right.ok() && *right == decisive) return decisive;
  return left.ok() ? right : left;
}

absl::StatusOr<Term> Evaluator::evaluateOperator(const Expr& expr) {
  if (isAmong(expr.name, "and or not")) return asTerm(evaluateLogic(expr));
  GM_ASSIGN_OR_RETURN(const Term left, evaluate(expr.children[0]));
  if (expr.name == "??") return left.isNone() ? evaluate(expr.children[1]) : left;
  absl::InlinedVector<Term, 2> operands = {left};
  if (expr.children.size() > 1) {
    GM_ASSIGN_OR_RETURN(operands.emplace_back(), evaluate(expr.children[1]));
  }
  absl::StatusOr<Term> result = guarded([&] { return applyOperator(expr, operands); });
  const bool lacksConstant = absl::IsFailedPrecondition(result.status());
  return lacksConstant && callsOperators() ? needsConstant(expr, operands, *this) : result;
}

absl::StatusOr<Term> Evaluator::applyOperator(const Expr& expr, std::span<const Term> operands) {
  if (operands.size() == 1) return applyArithmetic(*this, "*", operands[0], Term::integer(-1));
  if (isAmong(expr.name, "< <= > >=") && (hasManyElements(operands[0]) || hasManyElements(operands[1])))
    return compareElements(*this, expr.name, operands[0], operands[1]);
  if (isAmong(expr.name, "== != < <= > >= in")) return asTerm(compare(expr, operands[0], operands[1]));
  if (expr.name == "+" && operands[0].is(Term::Kind::String) && operands[1].is(Term::Kind::String)) {
    if (operands[0].text().size() + operands[1].text().size() > limits::kJoinedString)
      return overLimit("a string has more than ", limits::kJoinedString, " bytes");
    return Term::string(scratch_.text(cat(operands[0].text(), operands[1].text())));
  }
  return applyArithmetic(*this, expr.name, operands[0], operands[1]);
}

}  // namespace graphmatch
