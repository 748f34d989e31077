#include "match/misspellings.h"

#include <algorithm>
#include <set>

#include "base/log.h"

namespace graphmatch {
namespace {

bool takesPositions(const Signature& signature, ptrdiff_t count) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const auto isPositional = [](const Parameter& parameter) { return parameter.attribute || !parameter.keywordOnly; };
  return std::any_of(parameters.begin(), parameters.end(), std::mem_fn(&Parameter::variadic)) ||
         std::count_if(parameters.begin(), parameters.end(), isPositional) >= count;
}

void addCalledOperators(const Expr& expr, std::vector<std::string_view>& names) {
  if (expr.is(Expr::Kind::Call)) names.emplace_back(expr.name);
  for (const Expr& child : expr.children) addCalledOperators(child, names);
}

class SpellChecker {
 public:
  SpellChecker(const std::vector<Rule>& rules, Operators& operators) : operators_(operators) {
    const Model& model = operators.model();
    for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) present_.push_back(model.opName(opId));
    for (const Rule& rule : rules) {
      const std::optional<Replacement>& replacement = rule.data().replacement;
      if (!replacement) continue;
      for (const Replacement::Step& step : replacement->steps) addCalledOperators(step.expr, present_);
      for (const Expr& result : replacement->results) addCalledOperators(result, present_);
    }
  }

  void check(const RuleData& rule) {
    for (const Pattern::Call& call : rule.pattern.calls) {
      for (const std::string& op : call.ops) checkOperator(rule, call, op);
      for (const Pattern::Call::Argument& argument : call.arguments) {
        if (argument.keyword.empty() || mayTakeArgument(call, argument.keyword, operators_)) continue;
        report(rule, call,
               cat(printable(call.ops[0]), " has no argument ", quote(argument.keyword),
                   nearestParameter(call, argument.keyword)));
      }
    }
  }

 private:
  void checkOperator(const RuleData& rule, const Pattern::Call& call, std::string_view name) {
    const auto isCovered = [&](std::string_view op) { return operators_.names().covers(name, op); };
    if (name == Pattern::kAnyOperator || isBuiltinOperator(operators_.dialect(), name)) return;
    if (std::any_of(present_.begin(), present_.end(), isCovered) || !operators_.candidates(name).empty()) return;
    const std::string hint = nearestOperator(name);
    // Where there is no complete list, the operator may just be one that this model lacks.
    const auto hasIt = [&](const Semantics* dialect) { return isBuiltinOperator(dialect->traits().dialect, name); };
    const bool isReal = std::any_of(allSemantics().begin(), allSemantics().end(), hasIt);
    if (!operators_.names().isReserved(name) && (hint.empty() || isReal)) return;
    report(rule, call, cat("no operator is called ", quote(name), hint));
  }

  std::string nearestOperator(std::string_view name) const {
    std::vector<std::string_view> known = present_;
    const std::vector<std::string_view> builtin = builtinOperatorNames(operators_.dialect());
    if (operators_.names().isReserved(name)) known.insert(known.end(), builtin.begin(), builtin.end());
    for (std::string_view& op : known) op = operators_.names().spelledLike(op, name);
    return didYouMean(name, known);
  }

  std::string nearestParameter(const Pattern::Call& call, std::string_view keyword) {
    std::vector<std::string_view> names;
    for (const std::string& op : call.ops) {
      for (const Signature* signature : operators_.candidates(op)) {
        for (const Parameter& parameter : signature->parameters) names.emplace_back(parameter.name);
      }
    }
    return didYouMean(keyword, names);
  }

  // A fragment is inlined wherever it is called, and is worth one warning.
  void report(const RuleData& rule, const Pattern::Call& call, std::string_view message) {
    const Location& where = call.where;
    const std::string place =
        where.line == 0 ? printable(rule.name) : cat(printable(rule.file->name), ':', where.line, ':', where.column);
    if (reported_.insert(cat(place, message)).second) warn(place, ": ", message);
  }

  Operators& operators_;
  std::vector<std::string_view> present_;  // In the model, or in a replacement.
  std::set<std::string> reported_;
};

}  // namespace

bool mayTakeArgument(const Pattern::Call& call, std::string_view keyword, Operators& operators) {
  if (operators.traits().hasOpenSignatures) return true;
  const auto isPositional = [](const Pattern::Call::Argument& argument) { return argument.keyword.empty(); };
  const ptrdiff_t positions = std::count_if(call.arguments.begin(), call.arguments.end(), isPositional);
  const auto takes = [&](const Signature* signature) {
    return keyword.empty() ? takesPositions(*signature, positions) : signature->find(keyword).has_value();
  };
  return std::any_of(call.ops.begin(), call.ops.end(), [&](const std::string& op) {
    const std::span<const Signature* const> signatures = operators.candidates(op);
    return signatures.empty() || std::any_of(signatures.begin(), signatures.end(), takes);
  });
}

void warnOfMisspellings(const std::vector<Rule>& rules, Operators& operators) {
  if (!Logger::instance().enabled(LogLevel::Warning)) return;
  SpellChecker checker(rules, operators);
  for (const Rule& rule : rules) {
    if (appliesTo(rule.data(), operators.model())) checker.check(rule.data());
  }
}

}  // namespace graphmatch
