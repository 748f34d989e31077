#include "text/variable_names.h"

#include "pattern/evaluator.h"
#include "pattern/naming_functions.h"
#include "pattern/pattern.h"
#include "pattern/quantisation.h"
#include "text/expr_checks.h"
#include "text/source.h"

namespace graphmatch {
namespace {

std::string nearestFunction(std::string_view name) {
  std::vector<std::string_view> known;
  for (const BuiltinFunctions functions :
       {questionFunctions(), tensorFunctions(), quantisationFunctions(), numericFunctions(), namingFunctions()}) {
    for (const BuiltinFunction& function : functions) known.push_back(function.name);
  }
  return didYouMean(name, known);
}

void checkArguments(const Expr& call) {
  bool named = false;
  for (const Expr& argument : call.children) {
    if (named && argument.keyword.empty() && !argument.is(Expr::Kind::Rest)) {
      failAt(argument.where, "a positional argument cannot follow a named one");
    }
    named = named || !argument.keyword.empty();
  }
  if (!call.otherNames.empty())
    failAt(call.where, "a replacement must name one operator; label the matched call and write @label(...)");
  if (call.name == Pattern::kAnyOperator)
    failAt(call.where, "a replacement cannot make AnyType; label the matched call and write @label(...)");
}

}  // namespace

std::optional<int> VariableNames::find(std::string_view name) const {
  const auto found = slots_.find(name);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

int VariableNames::require(std::string_view name, Location where) const {
  if (const std::optional<int> slot = find(name)) return *slot;
  std::vector<std::string_view> known;
  known.reserve(slots_.size());
  for (const auto& entry : slots_) known.push_back(entry.first);
  failAt(where, printable(name), " is not defined", didYouMean(name, known));
}

Expr VariableNames::resolve(Expr expr, bool allowCalls) const {
  if (!allowCalls && expr.is(Expr::Kind::Call) && findUnreservedFunction(expr.name)) expr.kind = Expr::Kind::Function;
  const bool isCall = expr.is(Expr::Kind::Call) || expr.is(Expr::Kind::Label);
  if (isCall && !allowCalls) failAt(expr.where, "unknown function ", quote(expr.name), nearestFunction(expr.name));
  if (expr.is(Expr::Kind::Name))
    failAt(expr.where, "unknown word ", quote(expr.name), "; a value starts with %, a string with \"");
  if (expr.is(Expr::Kind::Wildcard)) failAt(expr.where, "only a pattern can have '_'");
  if (isCall) checkArguments(expr);
  if (expr.is(Expr::Kind::Call)) dropPythonPrefix(expr.name);
  if (expr.is(Expr::Kind::Variable)) expr.slot = require(expr.name, expr.where);
  if (expr.is(Expr::Kind::Label)) expr.slot = require(cat('@', expr.name), expr.where);
  if (expr.is(Expr::Kind::Rest)) expr.slot = require(cat("...", expr.name), expr.where);
  for (Expr& child : expr.children) child = resolve(std::move(child), allowCalls);
  if (expr.is(Expr::Kind::Function)) checkFunctions(expr);
  return expr;
}

Expr VariableNames::resolveType(Expr type) const {
  if (type.is(Expr::Kind::Quantised)) {
    type.children[0] = resolveType(std::move(type.children[0]));
    for (Expr& field : std::span(type.children).subspan(1)) field = resolve(std::move(field), false);
    return type;
  }
  for (Expr& child : type.children) {
    if (!child.is(Expr::Kind::Wildcard)) child = resolve(std::move(child), false);
  }
  checkFunctions(type);
  const bool known = dtypeNamed(type.name) || (type.is(Expr::Kind::Function) && type.name == "like") ||
                     type.name == "int" || type.name == "float" || type.name == "none" || type.name == "other";
  if (!known) failAt(type.where, "expected a type such as f32[1, 3] or like(%y), found ", quote(type.text));
  return type;
}

void dropPythonPrefix(std::string& op) {
  for (const Semantics* dialect : allSemantics()) {
    const std::string_view prefix = dialect->traits().hostCallPrefix;
    if (op.starts_with(prefix) && op.size() > prefix.size()) op.erase(0, prefix.size());
  }
}

}  // namespace graphmatch
