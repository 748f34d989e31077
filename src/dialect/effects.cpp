#include "dialect/effects.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "dialect/binding.h"
#include "ir/waiting.h"

namespace graphmatch {
namespace {

bool isMarked(const Parameter& parameter) { return parameter.aliasSet != 0 || parameter.written; }

/// Whether the marks let a result share storage with a parameter, rather than only tell of a write.
bool returnsAliases(const Signature& signature) {
  const auto isView = [](const ResultSignature& result) { return result.aliasSet != 0; };
  const auto escapes = [](const Parameter& parameter) { return parameter.aliasSet == '*'; };
  return std::any_of(signature.results.begin(), signature.results.end(), isView) ||
         std::any_of(signature.parameters.begin(), signature.parameters.end(), escapes);
}

void addMarkedOperands(const Node& node, const Signature& signature, Effects& effects) {
  const Binding binding = bindArguments(signature, node.arguments());
  const bool aliases = returnsAliases(signature);
  const auto mark = [&](const Argument& argument, const Parameter& parameter) {
    const Effects::Values values = tensorsIn(argument.term);
    if (aliases) effects.aliased.insert(effects.aliased.end(), values.begin(), values.end());
    if (parameter.written) effects.written.insert(effects.written.end(), values.begin(), values.end());
  };
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (!isMarked(parameter)) continue;
    if (binding.given[i]) mark(*binding.given[i], parameter);
    if (!parameter.variadic) continue;
    for (const Argument* argument : binding.variadic) mark(*argument, parameter);
  }
}

void addMissing(const Effects::Values& more, Effects::Values& values) {
  const absl::flat_hash_set<const Value*> present(values.begin(), values.end());
  for (Value* value : more) {
    if (!present.contains(value)) values.push_back(value);
  }
}

}  // namespace

void Effects::add(const Effects& more) {
  if (!more.aliased.empty()) surelyAliases = false;
  addMissing(more.aliased, aliased);
  addMissing(more.written, written);
  resultsOverlap |= more.resultsOverlap;
  reshapes |= more.reshapes;
  random |= more.random;
  stateful |= more.stateful;
  observable |= more.observable;
}

Effects::Values tensorsIn(const Term& term) {
  Effects::Values values;
  forEachLeaf(term, [&](const Term& leaf) {
    if (leaf.asValue() && !leaf.asValue()->type().isScalar()) values.push_back(leaf.asValue());
  });
  return values;
}

Effects::Values tensorOperands(const Node& node) {
  Effects::Values values;
  const std::span<Value* const> operands = readOperandsOf(node);
  std::copy_if(operands.begin(), operands.end(), std::back_inserter(values),
               [](const Value* operand) { return !operand->type().isScalar(); });
  return values;
}

Effects declaredEffects(const Node& node, const Signature& signature) {
  Effects effects{.reshapes = signature.reshapes,
                  .random = signature.random || signature.stateful,
                  .stateful = signature.stateful,
                  .observable = signature.asserts};
  if (std::any_of(signature.parameters.begin(), signature.parameters.end(), isMarked)) {
    addMarkedOperands(node, signature, effects);
  }
  if (signature.view && !node.operands().empty()) {
    effects.aliased = {node.operands()[0]};
    effects.surelyAliases = true;
  } else if (signature.shares || signature.mayAlias) {
    effects.aliased = tensorOperands(node);
    if (signature.mayAlias) effects.written = effects.aliased;
  } else {
    // An operator that works in place returns its target.
    effects.surelyAliases = effects.aliased.size() == 1 && effects.written == effects.aliased;
  }
  return effects;
}

bool passesUndeclaredTensor(const Node& node, const Signature& signature) {
  const Binding binding = bindArguments(signature, node.arguments());
  return std::any_of(binding.extra.begin(), binding.extra.end(),
                     [](const Argument* argument) { return !tensorsIn(argument->term).empty(); });
}

}  // namespace graphmatch
