#include "pattern/evaluator.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <absl/container/inlined_vector.h>

#include "base/failure.h"
#include "base/word_list.h"
#include "compute/functions.h"
#include "graphmatch/base/limits.h"
#include "ir/spelling.h"
#include "pattern/arithmetic.h"
#include "pattern/elements.h"
#include "pattern/hints.h"
#include "pattern/quantisation.h"

namespace graphmatch {
namespace {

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

std::optional<Term> literalNamed(std::string_view word) {
  for (const Semantics* dialect : allSemantics()) {
    const std::string_view prefix = dialect->traits().hostLiteralPrefix;
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  if (isAmong(word, "none None")) return Term();
  if (isAmong(word, "true True")) return Term::boolean(true);
  if (isAmong(word, "false False")) return Term::boolean(false);
  if (word == "inf") return Term::floating(std::numeric_limits<double>::infinity());
  if (word == "nan") return Term::floating(std::numeric_limits<double>::quiet_NaN());
  if (word == "pi") return Term::floating(std::numbers::pi);
  if (word == "strided") return Term::enumerator(Term::EnumKind::Layout, "strided");
  for (const std::string_view format : {"contiguous_format", "preserve_format", "channels_last", "channels_last_3d"}) {
    if (word == format) return Term::enumerator(Term::EnumKind::MemoryFormat, format);
  }
  const std::optional<DType> dtype = dtypeNamed(word);
  return dtype ? std::optional(Term::dtype(*dtype)) : std::nullopt;
}

bool actsAsScalar(const Value* constant, const Tensor& content, const Node& user) {
  if (content.elementCount() != 1) return false;
  return content.dims.empty() || std::any_of(user.operands().begin(), user.operands().end(), [&](const Value* other) {
           const std::optional<Shape>& shape = other->type().shape;
           return other != constant && shape && shape->size() >= content.dims.size();
         });
}

const Tensor* Evaluator::contentOf(const Term& term) const {
  if (!term.asValue()) return term.asTensor();
  return environment_.facts ? environment_.facts->constant(term.asValue()) : term.asValue()->constant();
}

absl::StatusOr<Tensor> Evaluator::toTensor(const Term& term) {
  if (const Tensor* content = contentOf(term)) return *content;
  if (term.isNumberOrBool()) return tensorOfNumber(term);
  if (term.asValue()) return notConstant(term);
  if (!term.is(Term::Kind::List)) return invalid("expected a tensor, found ", spell(term));
  std::vector<double> reals;
  bool integers = true;
  for (const Term& item : term.items()) {
    GM_ASSIGN_OR_RETURN(const Term number, toNumber(item));
    integers = integers && !number.is(Term::Kind::Float);
    reals.push_back(number.asFloat());
  }
  if (!integers) return Tensor::fromDoubles(DType::F64, {std::ssize(reals)}, reals);
  GM_ASSIGN_OR_RETURN(const std::vector<int64_t> exact, toIntegers(term));
  return Tensor::fromInts(DType::I64, {std::ssize(exact)}, exact);
}

absl::StatusOr<Term> Evaluator::toNumber(const Term& term) {
  if (term.isNumberOrBool()) return term;
  if (term.is(Term::Kind::Opaque)) return notStatic(term);
  const Tensor* content = contentOf(term);
  if (!content && term.asValue()) return notConstant(term);
  if (!content || content->elementCount() != 1) return invalid("expected one number, found ", spell(term));
  GM_ASSIGN_OR_RETURN(const std::vector<Term> elements, elementsOf(*content));
  return elements[0];
}

absl::StatusOr<int64_t> Evaluator::toInteger(const Term& term) {
  GM_ASSIGN_OR_RETURN(const Term number, toNumber(term));
  if (!number.is(Term::Kind::Float)) return number.asInt();
  const double real = number.asFloat();
  if (real != std::trunc(real) || std::abs(real) >= 0x1p53) return invalid("expected an integer, found ", real);
  return static_cast<int64_t>(real);
}

absl::StatusOr<Term> Evaluator::toList(const Term& term) {
  if (term.is(Term::Kind::List)) return term;
  const Tensor* content = contentOf(term);
  if (!content || content->dims.size() != 1 || content->dims[0] > kLongestListTensor) {
    return invalid("expected a list, found ", spell(term));
  }
  GM_ASSIGN_OR_RETURN(const std::vector<Term> elements, elementsOf(*content));
  return scratch_.list(elements);
}

absl::StatusOr<std::vector<int64_t>> Evaluator::toIntegers(const Term& term) {
  GM_ASSIGN_OR_RETURN(const Term list, toList(term));
  std::vector<int64_t> integers;
  for (const Term& item : list.items()) {
    GM_ASSIGN_OR_RETURN(integers.emplace_back(), toInteger(item));
  }
  return integers;
}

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
  // `$m = $w == 0` has already asked whether all are.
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

absl::StatusOr<Term> Evaluator::evaluateSubscripts(const Expr& expr) {
  GM_ASSIGN_OR_RETURN(const Term base, evaluate(expr.children[0]));
  if (base.asValue() && !contentOf(base)) return needsConstant(expr, {&base, 1}, *this);
  return guarded([&] { return applySubscripts(base, std::span(expr.children).subspan(1)); });
}

bool Evaluator::hasManyElements(const Term& term) const {
  return contentOf(term) ? contentOf(term)->elementCount() != 1 : term.is(Term::Kind::List);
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

absl::StatusOr<Dim> Evaluator::evaluateDim(const Expr& expr) {
  if (expr.is(Expr::Kind::Wildcard) || expr.name == "?") return Dim();
  GM_ASSIGN_OR_RETURN(const Term term, evaluate(expr));
  if (term.is(Term::Kind::String) || term.is(Term::Kind::Opaque)) return Dim::symbolic(std::string(term.text()));
  GM_ASSIGN_OR_RETURN(const int64_t size, toInteger(term));
  if (size < 0) return invalid("a size cannot be ", size, "; write ? for an unknown one");
  return Dim(size);
}

absl::StatusOr<Type> Evaluator::evaluateType(const Expr& expr) {
  if (expr.is(Expr::Kind::Quantised)) return evaluateQuantisedType(expr, *this);
  if (expr.is(Expr::Kind::Function) && expr.name == "like") {
    GM_ASSIGN_OR_RETURN(const std::vector<Term> arguments, evaluateAll(expr.children));
    if (!arguments[0].asValue()) return invalid("like() needs a value, not ", spell(arguments[0]));
    Type type = arguments[0].asValue()->type();
    if (arguments.size() > 1) type.dtype = dtypeNamed(arguments[1].text()).value_or(DType::Unknown);
    if (type.dtype != arguments[0].asValue()->type().dtype) type.quantisation = nullptr;
    type.requiresGrad = type.requiresGrad && isFloating(type.dtype);
    return type;
  }
  Type type;
  if (isAmong(expr.name, "int float bool") && !expr.is(Expr::Kind::Type)) {
    if (expr.name == "int") type.kind = Type::Kind::Int;
    if (expr.name == "float") type.kind = Type::Kind::Float;
    if (expr.name == "bool") type.kind = Type::Kind::Bool;
    if (expr.children.empty()) return type;
    GM_ASSIGN_OR_RETURN(type.scalar, evaluateDim(expr.children[0]));
    return type;
  }
  if (expr.name == "none") return Type{.kind = Type::Kind::None};
  if (expr.name == "other" && expr.children.size() == 1) {
    return Type{.kind = Type::Kind::Other, .description = std::string(expr.children[0].literal.text())};
  }
  const std::optional<DType> dtype = dtypeNamed(expr.name);
  if (!dtype) return invalid("expected a type such as f32[1, 3] or like(%y), found ", quote(expr.text));
  if (!expr.is(Expr::Kind::Type)) return *dtype == DType::Unknown ? type : Type::tensor(*dtype, std::nullopt);
  if (expr.optional) return Type::tensor(*dtype, std::nullopt);
  if (expr.children.size() > limits::kRank) return overLimit("a tensor has more than ", limits::kRank, " dimensions");
  Shape shape;
  for (const Expr& dim : expr.children) {
    GM_ASSIGN_OR_RETURN(shape.emplace_back(), evaluateDim(dim));
  }
  return Type::tensor(*dtype, std::move(shape));
}

}  // namespace graphmatch
