#include "pattern/needs_constant.h"

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>

#include "base/status.h"

namespace graphmatch {
namespace {

/// The position of the first of `arguments` that holds a value which is not constant.
size_t firstUnknown(std::span<const Term> arguments, const Evaluator& evaluator) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!evaluator.isKnown(arguments[i])) return i;
  }
  return 0;
}

/// The usual word for what `expr` computes; empty if there is none.
std::string_view wordFor(const Expr& expr) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kWords = {
      {{"+", "add"}, {"-", "sub"}, {"*", "mul"}, {"/", "div"}, {"**", "pow"}, {"<", "less"}, {">", "greater"}}};
  if (expr.is(Expr::Kind::Function) || expr.is(Expr::Kind::Call)) return expr.name;
  if (expr.children.size() == 1) return "neg";
  for (const auto& [sign, word] : kWords) {
    if (sign == expr.name) return word;
  }
  return {};
}

/// `cast(x, dtype)` as a call of the dialect's first operator that casts; empty if it has none.
std::string castAsCall(const Expr& cast, Operators& operators) {
  for (const std::string_view op : builtinOperatorNames(operators.dialect())) {
    for (const Signature* signature : operators.candidates(op)) {
      if (!signature->cast || signature->parameters.size() < 2) continue;
      return cat(op, '(', cast.children[0].text, ", ", signature->parameters[1].name, '=', cast.children[1].text, ')');
    }
  }
  return {};
}

/// What to write to compute `expr` when the model runs; empty if no operator is known for it.
std::string operatorFor(const Expr& expr, Operators& operators) {
  const std::string_view word = wordFor(expr);
  if (word.empty()) return {};
  if (word == "cast") return castAsCall(expr, operators);
  const std::string capitalised = cat(absl::ascii_toupper(word[0]), word.substr(1));
  for (const std::string& op : {operators.names().qualified(word), capitalised}) {
    if (isBuiltinOperator(operators.dialect(), op)) return op;
  }
  return {};
}

}  // namespace

absl::Status needsConstant(const Expr& expr, std::span<const Term> arguments, const Evaluator& evaluator) {
  const Expr& unknown = expr.children[firstUnknown(arguments, evaluator)];
  const std::string subject =
      expr.is(Expr::Kind::Operator) || expr.is(Expr::Kind::Subscript) ? quote(expr.name) : expr.name + "()";
  const std::string problem =
      cat(subject, " computes at rewrite time, when ", printable(unknown.text), " is not known");
  if (!evaluator.callsOperators() || expr.name == "item") return invalid(problem);
  const std::string op = operatorFor(expr, evaluator.environment().facts->operators());
  if (op.empty()) return invalid(problem, "; to compute it when the model runs, call one of the model's operators");
  return invalid(problem, "; for the operator, write ", printable(op));
}

}  // namespace graphmatch
