#include "match/acceptance.h"

#include <algorithm>

namespace graphmatch {

bool accepts(const Pattern::Variable& variable, const Term& term, Evaluator& evaluator) {
  using Kind = Pattern::Variable::Kind;
  if (term.isNone()) return variable.optional;
  if (variable.kind == Kind::Operand) return term.asValue() != nullptr;
  if (variable.kind != Kind::Constant) return true;
  bool isKnown = true;
  forEachLeaf(term, [&](const Term& leaf) {
    if (!isKnown) return;
    isKnown = leaf.asValue() ? evaluator.contentOf(leaf) != nullptr : leaf.asGraph() == nullptr;
  });
  return isKnown;
}

bool acceptsAgain(const Pattern::Variable& variable, const Term& earlier, const Term& term, const ArgumentSite& site,
                  Evaluator& evaluator) {
  if (earlier == term) return true;
  // Two values are the same only by identity, unless the variable stands for what a constant holds.
  const bool byContent = !earlier.asValue() || variable.kind == Pattern::Variable::Kind::Constant;
  return byContent && saysTheSame(evaluator, earlier, term, site);
}

bool isBoundByItsCall(const Pattern& pattern, int variable) {
  const Pattern::Part& definition = pattern.parts[pattern.variables[variable].definition];
  if (definition.kind != Pattern::Part::Kind::Result) return false;
  const std::vector<int>& results = pattern.calls[definition.index].results;
  return std::find(results.begin(), results.end(), variable) != results.end();
}

bool acceptsResults(const Pattern& pattern, const Pattern::Call& call, const Node& node) {
  const bool fixesTheirNumber = call.results.size() > 1 && pattern.mode != Pattern::Mode::Ports;
  if (fixesTheirNumber) return node.results().size() == call.results.size();
  return node.results().size() >= call.results.size();
}

bool isImpossible(const Pattern& pattern, const Pattern::Call& call, const Node& node, const PairedArgument& argument,
                  const UnknownKeywords& unknownKeywords, Operators& operators) {
  if (argument.given || argument.parameter || pattern.mode == Pattern::Mode::Ports) return false;
  if (argument.name.empty()) return !mayTakePositions(call, operators);
  // An operator without a signature may have any argument.
  return unknownKeywords.contains(call, argument.name) && !operators.candidates(node.op()).empty();
}

bool mayGoUnmentioned(const Pattern& pattern, const PairedArgument& argument, GraphFacts& facts) {
  switch (pattern.mode) {
    case Pattern::Mode::Strict: return argument.isDefault();
    case Pattern::Mode::Bare: return isIgnorable(argument.term, facts);
    case Pattern::Mode::Ports: break;
  }
  return true;
}

bool spellsDefault(const Term& term, const ArgumentSite& site, Evaluator& evaluator) {
  if (!site.parameter || !site.parameter->defaultValue) return false;
  return saysTheSame(evaluator, *site.parameter->defaultValue, term, site);
}

bool keepsDtypeOutOfPlace(const Node& node) {
  const DType target = node.operands()[0]->type().dtype;
  return std::all_of(node.operands().begin(), node.operands().end(), [&](const Value* operand) {
    const Type& type = operand->type();
    const bool isScalar = !type.isTensor() || (type.shape && type.shape->empty());
    const bool isLowerKind = type.dtype == DType::Bool || (isFloating(target) && !isFloating(type.dtype));
    return isScalar || isLowerKind || type.dtype == target;
  });
}

}  // namespace graphmatch
