// The part of Evaluator that works out the type which an annotation spells.
#include <optional>
#include <string>
#include <utility>

#include "base/status.h"
#include "graphmatch/base/limits.h"
#include "ir/spelling.h"
#include "pattern/evaluator.h"
#include "pattern/quantisation.h"

namespace graphmatch {
namespace {

/// `bool[2]` is a tensor, but `bool` is not.
std::optional<Type::Kind> scalarKindOf(const Expr& type) {
  if (type.is(Expr::Kind::Type)) return std::nullopt;
  if (type.name == "int") return Type::Kind::Int;
  if (type.name == "float") return Type::Kind::Float;
  if (type.name == "bool") return Type::Kind::Bool;
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Dim> Evaluator::evaluateDim(const Expr& expr) {
  if (expr.is(Expr::Kind::Wildcard) || expr.name == "?") return Dim();
  GM_ASSIGN_OR_RETURN(const Term term, evaluate(expr));
  if (term.is(Term::Kind::String) || term.is(Term::Kind::Opaque)) return Dim::symbolic(std::string(term.text()));
  GM_ASSIGN_OR_RETURN(const int64_t size, toInteger(term));
  if (size < 0) return invalid("a size cannot be ", size, "; write ? for an unknown one");
  return Dim(size);
}

absl::StatusOr<Type> Evaluator::evaluateLike(const Expr& expr) {
  GM_ASSIGN_OR_RETURN(const std::vector<Term> arguments, evaluateAll(expr.children));
  if (!arguments[0].asValue()) return invalid("like() needs a value, not ", spell(arguments[0]));
  const Type& original = arguments[0].asValue()->type();
  Type type = original;
  if (arguments.size() > 1) type.dtype = dtypeNamed(arguments[1].text()).value_or(DType::Unknown);
  if (type.dtype != original.dtype) type.quantisation = nullptr;
  type.requiresGrad = type.requiresGrad && isFloating(type.dtype);
  return type;
}

absl::StatusOr<Type> Evaluator::evaluateType(const Expr& expr) {
  if (expr.is(Expr::Kind::Quantised)) return evaluateQuantisedType(expr, *this);
  if (expr.is(Expr::Kind::Function) && expr.name == "like") return evaluateLike(expr);
  if (const std::optional<Type::Kind> kind = scalarKindOf(expr)) {
    Type type{.kind = *kind};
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
  if (!expr.is(Expr::Kind::Type)) return *dtype == DType::Unknown ? Type() : Type::tensor(*dtype, std::nullopt);
  if (expr.optional) return Type::tensor(*dtype, std::nullopt);
  if (expr.children.size() > limits::kRank) return overLimit("a tensor has more than ", limits::kRank, " dimensions");
  Shape shape;
  for (const Expr& dim : expr.children) {
    GM_ASSIGN_OR_RETURN(shape.emplace_back(), evaluateDim(dim));
  }
  return Type::tensor(*dtype, std::move(shape));
}

}  // namespace graphmatch
