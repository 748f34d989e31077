#include "graphmatch/base/limits.h"
#include "text/rule_lowering.h"

namespace graphmatch {
namespace {

void refuseFragments(const Expr& expr, const Fragments& fragments) {
  if ((expr.is(Expr::Kind::Call) || expr.is(Expr::Kind::Function)) && fragments.contains(expr.name)) {
    failAt(expr.where, quote(expr.name), " is a fragment, which only a pattern can call");
  }
  for (const Expr& child : expr.children) refuseFragments(child, fragments);
}

}  // namespace

Replacement lowerReplacement(const Block& block, Names names, const Fragments& fragments, const Pattern& pattern) {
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
    replacement.results.push_back(names.resolve(result, true));
  }
  if (replacement.results.size() != pattern.outputs.size()) {
    failAt(block.results.empty() ? block.where : block.results[0].where, "the pattern returns ",
           counted(pattern.outputs.size(), "value"), ", the replacement ", replacement.results.size());
  }
  return replacement;
}

}  // namespace graphmatch
