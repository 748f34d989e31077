#include "graphmatch/base/limits.h"
#include "pattern/functions.h"
#include "pattern/quantisation.h"
#include "text/rule_lowering.h"

namespace graphmatch {
namespace {

void refuseFragments(const Expr& expr, const Fragments& fragments) {
  if ((expr.is(Expr::Kind::Call) || expr.is(Expr::Kind::Function)) && fragments.contains(expr.name)) {
    failAt(expr.where, quote(expr.name), " is a fragment, which only a pattern can call");
  }
  for (const Expr& child : expr.children) refuseFragments(child, fragments);
}

/// Sets `needsConstant` throughout `expr`.
void markConstantPlaces(Expr& expr, bool needsConstant) {
  expr.needsConstant = needsConstant;
  const bool isCall = expr.is(Expr::Kind::Call) || expr.is(Expr::Kind::Label);
  const bool isChoice = expr.is(Expr::Kind::Choice) || (expr.is(Expr::Kind::Operator) && expr.name == "??");
  for (size_t i = 0; i < expr.children.size(); ++i) {
    const bool isBranch = expr.is(Expr::Kind::Function) && expr.name == "if" && i > 0;
    bool childNeedsConstant = true;
    if (isCall) childNeedsConstant = needsConstant && findUnreservedFunction(expr.name);
    if (isChoice || isBranch || expr.is(Expr::Kind::List) || expr.is(Expr::Kind::Spread))
      childNeedsConstant = needsConstant;
    markConstantPlaces(expr.children[i], childNeedsConstant);
  }
}

bool knowsQuantisation(const Pattern& pattern, const Replacement& replacement) {
  bool knows = std::any_of(replacement.results.begin(), replacement.results.end(), mentionsQuantisation);
  for (const Pattern::Guard& guard : pattern.guards) knows = knows || mentionsQuantisation(guard.condition);
  for (const Replacement::Step& step : replacement.steps) {
    knows = knows || mentionsQuantisation(step.expr);
    for (const Replacement::Target& target : step.targets)
      knows = knows || (target.type && mentionsQuantisation(*target.type));
  }
  return knows;
}

}  // namespace

Replacement lowerReplacement(const Block& block, VariableNames names, const Fragments& fragments,
                             const Pattern& pattern) {
  Replacement replacement{.where = block.where, .slotCount = pattern.variables.size()};
  for (const Statement& statement : block.statements) {
    if (replacement.steps.size() == limits::kPatternCalls) {
      failAt(statement.where, "the replacement has more than ", limits::kPatternCalls, " statements");
    }
    refuseFragments(statement.expr, fragments);
    if (statement.keep) failAt(statement.where, "only a pattern can have 'keep'");
    Replacement::Step step{.expr = names.resolve(statement.expr, true)};
    const bool isCall = step.expr.is(Expr::Kind::Call) || step.expr.is(Expr::Kind::Label);
    if (statement.definitions.size() != 1 && !isCall) failAt(step.expr.where, "expected a call of an operator");
    markConstantPlaces(step.expr, statement.definitions.size() == 1 && statement.definitions[0].name[0] == '$');
    for (const Definition& definition : statement.definitions) {
      // A replacement may reuse the name of a value that it replaces, but not that of an input or one of its own.
      const std::optional<int> known = names.find(definition.name);
      if (known && (*known >= std::ssize(pattern.variables) ||
                    pattern.variables[*known].kind != Pattern::Variable::Kind::Defined)) {
        failAt(definition.where, printable(definition.name), " is defined again");
      }
      step.targets.push_back({static_cast<int>(replacement.slotCount++), definition.name});
      if (definition.type) step.targets.back().type = names.resolveType(*definition.type);
      names.set(definition.name, step.targets.back().slot);
    }
    replacement.steps.push_back(std::move(step));
  }
  for (const Expr& result : block.results) {
    refuseFragments(result, fragments);
    markConstantPlaces(replacement.results.emplace_back(names.resolve(result, true)), false);
  }
  if (replacement.results.size() != pattern.outputs.size()) {
    failAt(block.results.empty() ? block.where : block.results[0].where, "the pattern returns ",
           counted(pattern.outputs.size(), "value"), ", the replacement ", replacement.results.size());
  }
  replacement.knowsQuantisation = knowsQuantisation(pattern, replacement);
  return replacement;
}

}  // namespace graphmatch
