#include "text/expr_checks.h"

#include <algorithm>

#include "pattern/functions.h"
#include "text/source.h"

namespace graphmatch {

Expr asCall(Expr expr) {
  if (expr.is(Expr::Kind::Function)) expr.kind = Expr::Kind::Call;
  return expr;
}

bool isClosed(const Expr& expr) {
  using Kind = Expr::Kind;
  const bool computes = expr.is(Kind::Literal) || expr.is(Kind::List) || expr.is(Kind::Operator) ||
                        expr.is(Kind::Function) || expr.is(Kind::Type) || expr.is(Kind::Subscript) ||
                        expr.is(Kind::Slice);
  return computes && std::all_of(expr.children.begin(), expr.children.end(), isClosed);
}

void checkFunctions(const Expr& expr) {
  for (const Expr& child : expr.children) checkFunctions(child);
  if (!expr.is(Expr::Kind::Function)) return;
  const BuiltinFunction& function = *findFunction(expr.name);
  const size_t count = expr.children.size();
  const size_t allowed = std::clamp(count, function.fewestArguments, function.mostArguments);
  if (count != allowed) {
    std::string_view bound = count < allowed ? "at least " : "at most ";
    if (function.fewestArguments == function.mostArguments) bound = "";
    failAt(expr.where, expr.name, "() takes ", bound, counted(allowed, "argument"), ", not ", count);
  }
  for (const Expr& child : expr.children) {
    if (child.passing != Passing::Positional) failAt(child.where, expr.name, "() takes no named arguments");
    if (child.is(Expr::Kind::Spread)) failAt(child.where, expr.name, "() takes no '...'; pass it a list");
  }
}

}  // namespace graphmatch
