#include "match/misspellings.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "match/known_arguments.h"
#include "pattern/functions.h"

namespace graphmatch {
namespace {

void addCalls(const Expr& expr, std::vector<const Expr*>& calls) {
  if (expr.is(Expr::Kind::Call)) calls.push_back(&expr);
  for (const Expr& child : expr.children) addCalls(child, calls);
}

std::vector<const Expr*> callsInReplacement(const RuleData& rule) {
  std::vector<const Expr*> calls;
  if (!rule.replacement) return calls;
  for (const Replacement::Step& step : rule.replacement->steps) addCalls(step.expr, calls);
  for (const Expr& result : rule.replacement->results) addCalls(result, calls);
  return calls;
}

/// Whether the two are equal but for one letter, or for the order of two neighbours.
bool withinOneSlip(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  const bool swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return swapped || (a.size() <= 1 && b.size() <= 1);
}

std::string_view namespaceOf(std::string_view family) { return family.substr(0, family.rfind('.')); }

std::string suggest(std::string_view op) { return cat("; did you mean ", quote(op), '?'); }

class SpellChecker {
 public:
  SpellChecker(const std::vector<Rule>& rules, Operators& operators)
      : operators_(operators), names_(operators.names()) {
    const Model& model = operators.model();
    for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) inModel_.push_back(model.opName(opId));
    present_ = inModel_;
    for (const Rule& rule : rules) {
      for (const Expr* call : callsInReplacement(rule.data())) present_.emplace_back(call->name);
    }
  }

  void check(const RuleData& rule) {
    const UnknownKeywords unknownKeywords(rule, operators_);
    for (const Pattern::Call& call : rule.pattern.calls) {
      for (const std::string& op : call.ops) checkSought(rule, call.where, op);
      for (const std::string& op : call.excluded) checkSought(rule, call.where, op);
      for (const Pattern::Call::Argument& argument : call.arguments) {
        if (unknownKeywords.contains(call, argument.keyword)) reportKeyword(rule, call, argument.keyword);
      }
    }
    for (const Expr* call : callsInReplacement(rule)) checkMade(rule, call->where, call->name);
  }

 private:
  bool exists(std::string_view name, const std::vector<std::string_view>& others) {
    const auto isCovered = [&](std::string_view op) { return names_.covers(name, op); };
    return isBuiltinOperator(operators_.dialect(), name) || !operators_.candidates(name).empty() ||
           std::any_of(others.begin(), others.end(), isCovered);
  }

  void checkSought(const RuleData& rule, const Location& where, std::string_view name) {
    if (name == Pattern::kAnyOperator || exists(name, present_)) return;
    const std::string hint = nearestOperator(name, present_);
    // Where there is no complete list, the operator may just be one that this model lacks.
    const auto hasIt = [&](const Semantics* dialect) { return isBuiltinOperator(dialect->traits().dialect, name); };
    const bool isReal = std::any_of(allSemantics().begin(), allSemantics().end(), hasIt);
    if (!names_.isReserved(name) && (hint.empty() || isReal)) return;
    report(rule, where, cat("no operator is called ", quote(name), hint));
  }

  /// A new custom operator may well resemble one that the model has, so only the built-in ones count as near.
  void checkMade(const RuleData& rule, const Location& where, std::string_view name) {
    if (findUnreservedFunction(name) || exists(name, inModel_)) return;
    const std::string hint = nearestOperator(name, {});
    if (!hint.empty()) report(rule, where, cat("no operator is called ", quote(name), hint));
  }

  /// A hint at the operator that `name` misspells, among the built-in ones and `others`; or nothing.
  std::string nearestOperator(std::string_view name, std::vector<std::string_view> others) {
    // Each search goes through all operators, and a list of supported ones may have very many unknown names.
    constexpr size_t kMostSearches = 1'000;
    ++searches_;
    if (searches_ > kMostSearches) return {};
    const std::string_view family = names_.familyOf(name);
    if (family != name && !operators_.candidates(family).empty()) return nearestOverload(name);
    if (const std::string op = withoutHostPrefix(name); !op.empty() && !operators_.candidates(op).empty()) {
      return suggest(op);
    }
    for (std::string_view& op : others) op = names_.spelledLike(op, name);
    std::string hint = didYouMean(name, others);
    if (!hint.empty() && !names_.isReserved(name)) return hint;
    for (const std::string_view op : builtinOperatorNames(operators_.dialect())) {
      if (names_.isReserved(name) || resemblesInBothParts(family, op)) others.push_back(names_.spelledLike(op, family));
    }
    return didYouMean(family, others);
  }

  std::string nearestOverload(std::string_view name) {
    const std::string_view family = names_.familyOf(name);
    std::vector<std::string_view> overloads;
    for (const Signature* signature : operators_.candidates(family)) overloads.emplace_back(signature->op);
    const std::string hint = didYouMean(name, overloads);
    return hint.empty() ? suggest(family) : hint;
  }

  /// What `name` means if it is spelt as in the framework's own language, or with the default domain; or nothing.
  std::string withoutHostPrefix(std::string_view name) const {
    const DialectTraits& traits = operators_.traits();
    const bool isHostName = !traits.hostLiteralPrefix.empty() && name.starts_with(traits.hostLiteralPrefix);
    if (!isHostName && namespaceOf(name) != traits.defaultDomain) return {};
    return names_.qualified(name.substr(name.rfind('.') + 1));
  }

  /// The parts are judged apart, or a long namespace would excuse any name, and a long name any namespace.
  bool resemblesInBothParts(std::string_view family, std::string_view op) const {
    if (op.find('.') == std::string_view::npos || !withinOneSlip(namespaceOf(family), namespaceOf(op))) return false;
    const std::string_view typed = names_.plainName(family);
    const std::string_view known = names_.plainName(op);
    return typed == known || !didYouMean(typed, {known}).empty();
  }

  void reportKeyword(const RuleData& rule, const Pattern::Call& call, std::string_view keyword) {
    const std::string hint = suggestParameter(keyword, signaturesOf(rule, call, operators_));
    if (!lacksSignature(call, operators_)) {
      return report(rule, call.where, cat(printable(call.ops[0]), " has no argument ", quote(keyword), hint));
    }
    report(rule, call.where,
           cat("no operator of this call is known to have an argument ", quote(keyword),
               hint.empty() ? "; if a custom one has, declare it with an op line" : hint));
  }

  // A fragment is inlined wherever it is called, and is worth one warning.
  void report(const RuleData& rule, const Location& where, std::string_view message) {
    const std::string place =
        where.line == 0 ? printable(rule.name) : cat(printable(rule.file->name), ':', where.line, ':', where.column);
    if (reported_.insert(cat(place, message)).second) warn(place, ": ", message);
  }

  Operators& operators_;
  const OperatorNames& names_;
  std::vector<std::string_view> inModel_;
  std::vector<std::string_view> present_;  // In the model, or in a replacement.
  std::set<std::string> reported_;
  size_t searches_ = 0;
};

}  // namespace

void warnOfMisspellings(const std::vector<Rule>& rules, Operators& operators) {
  if (!Logger::instance().enabled(LogLevel::Warning)) return;
  SpellChecker checker(rules, operators);
  for (const Rule& rule : rules) {
    if (appliesTo(rule.data(), operators.model())) checker.check(rule.data());
  }
}

}  // namespace graphmatch
