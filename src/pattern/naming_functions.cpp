#include "pattern/naming_functions.h"

#include <algorithm>

#include "base/failure.h"
#include "ir/names.h"
#include "ir/spelling.h"
#include "pattern/evaluator.h"

namespace graphmatch {
namespace {

/// The usual answer, and then the other names by which users know the same thing.
using Answers = std::vector<std::string_view>;

Answers namesOf(const Value& value) {
  Answers names = {value.isWeight() ? value.stored().key : "", value.name(), value.producer()->name()};
  std::erase(names, "");
  return names.empty() ? Answers{""} : names;
}

/// A node is also in each module around its own.
Answers modulesOf(const Value& value) {
  const Scope* innermost = value.producer()->origin().scope;
  Answers names = {innermost ? innermost->path : ""};
  for (const Scope* scope = innermost; scope && !scope->path.empty(); scope = scope->parent) {
    names.push_back(scope->path);
    if (!scope->className.empty()) names.insert(names.end(), {scope->className, plainClassOf(*scope)});
  }
  return names;
}

Answers operatorsOf(const Value& value) {
  const Node& producer = *value.producer();
  if (!producer.isCall()) return {""};
  const OperatorNames& names = semanticsOf(producer.graph()).names();
  return {producer.op(), names.familyOf(producer.op()), names.baseName(producer.op())};
}

Answers answersTo(std::string_view function, const Term& subject) {
  const Value* value = subject.asValue();
  if (!value) fail(function, "() needs a value, not ", spell(subject));
  if (function == "name") return namesOf(*value);
  return function == "module" ? modulesOf(*value) : operatorsOf(*value);
}

absl::StatusOr<Term> usualAnswerTo(std::string_view function, std::span<const Term> arguments) {
  return Term::string(answersTo(function, arguments[0])[0]);
}

absl::StatusOr<Term> namedFunction(Evaluator& evaluator, std::span<const Term> arguments) {
  const Term& name = arguments[1];
  if (!name.is(Term::Kind::String) || name.text().empty()) return invalid("named() needs a name, not ", spell(name));
  GM_ASSIGN_OR_RETURN(const Tensor content, evaluator.toTensor(arguments[0]));
  return evaluator.makeWeight(content, name.text());
}

/// Whether the first value is computed before the second, which lets a rule tell two like calls apart.
absl::StatusOr<Term> precedesFunction(Evaluator& /*evaluator*/, std::span<const Term> arguments) {
  const Value* first = arguments[0].asValue();
  const Value* second = arguments[1].asValue();
  if (!first || !second || &first->producer()->graph() != &second->producer()->graph())
    return invalid("precedes() needs two values of one graph");
  return Term::boolean(precedes(first->producer(), second->producer()));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kNamingFunctions[] = {
    {"name", 1, 1, [](Evaluator&, std::span<const Term> arguments) { return usualAnswerTo("name", arguments); }},
    {"module", 1, 1, [](Evaluator&, std::span<const Term> arguments) { return usualAnswerTo("module", arguments); }},
    {"op", 1, 1, [](Evaluator&, std::span<const Term> arguments) { return usualAnswerTo("op", arguments); }},
    {"precedes", 2, 2, precedesFunction},
    {"named", 2, 2, namedFunction},
};

}  // namespace

BuiltinFunctions namingFunctions() { return kNamingFunctions; }

bool asksForName(const Expr& expr) {
  const bool isCall = expr.is(Expr::Kind::Function) || expr.is(Expr::Kind::Call);
  return isCall && expr.children.size() == 1 && (expr.name == "name" || expr.name == "module" || expr.name == "op");
}

absl::StatusOr<bool> answerFits(const Expr& question, const Term& glob, Evaluator& evaluator) {
  if (!glob.is(Term::Kind::String)) return invalid(question.name, "() compares with a string, not ", spell(glob));
  GM_ASSIGN_OR_RETURN(const Term subject, evaluator.evaluate(question.children[0]));
  return guarded([&]() -> absl::StatusOr<bool> {
    const auto fits = [&](std::string_view answer) { return globMatches(glob.text(), answer); };
    return std::ranges::any_of(answersTo(question.name, subject), fits);
  });
}

}  // namespace graphmatch
