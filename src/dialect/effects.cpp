#include "dialect/effects.h"

#include <algorithm>

#include "dialect/binding.h"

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
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (!binding.given[i] || !isMarked(parameter)) continue;
    const Effects::Values values = tensorsIn(binding.given[i]->term);
    if (aliases) effects.aliased.insert(effects.aliased.end(), values.begin(), values.end());
    if (parameter.written) effects.written.insert(effects.written.end(), values.begin(), values.end());
  }
}

}  // namespace

Effects::Values tensorsIn(const Term& term) {
  Effects::Values values;
  forEachLeaf(term, [&](const Term& leaf) {
    if (leaf.asValue() && !leaf.asValue()->type().isScalar()) values.push_back(leaf.asValue());
  });
  return values;
}

Effects::Values tensorOperands(const Node& node) {
  Effects::Values values;
  std::copy_if(node.operands().begin(), node.operands().end(), std::back_inserter(values),
               [](const Value* operand) { return !operand->type().isScalar(); });
  return values;
}

Effects declaredEffects(const Node& node, const Signature& signature) {
  Effects effects{.reshapes = signature.reshapes, .random = signature.random, .observable = signature.asserts};
  if (signature.view && !node.operands().empty()) {
    effects.aliased = {node.operands()[0]};
    effects.surelyAliases = true;
    return effects;
  }
  if (std::any_of(signature.parameters.begin(), signature.parameters.end(), isMarked)) {
    addMarkedOperands(node, signature, effects);
  }
  if (signature.shares || signature.mayAlias) {
    effects.aliased = tensorOperands(node);
    if (signature.mayAlias) effects.written = effects.aliased;
  } else {
    // An operator that works in place returns its target.
    effects.surelyAliases = effects.aliased.size() == 1 && effects.written == effects.aliased;
  }
  return effects;
}

}  // namespace graphmatch
