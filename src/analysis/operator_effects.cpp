// The part of Operators that tells what a call does, also through its nested graphs and its function.
#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/graph_facts.h"
#include "analysis/operators.h"

namespace graphmatch {
namespace {

bool returnsNothing(const Node& node) {
  return std::all_of(node.results().begin(), node.results().end(),
                     [](const Value* result) { return result->type().kind == Type::Kind::None; });
}

}  // namespace

Effects Operators::effectsOf(const Node& node) {
  if (!node.isCall()) return {};
  // A merged operator is its body and nothing else. Any other may do more than run its graphs.
  Effects effects = node.body() ? Effects() : ownEffects(node);
  if (node.hasSubgraphs()) effects.add(nestedEffects(node));
  const Graph* function = functionOf(node);
  if (function && drawsRandomly(*function)) effects.random = true;
  // With control edges, such a call may be there only to join some.
  if (returnsNothing(node) && !traits().hasControlEdges) effects.observable = true;
  return effects;
}

Effects Operators::ownEffects(const Node& node) {
  const Signature* signature = signatureOf(node);
  if (!signature) return semantics_.assumedEffects(node);
  Effects effects = declaredEffects(node, *signature);
  if (const Semantics::EffectsRule correct = entryOf(node.opId()).effectsRule) correct(node, *this, effects);
  if (!traits().unknownOperatorsArePure && passesUndeclaredTensor(node, *signature)) {
    effects.add(semantics_.assumedEffects(node));
  }
  return effects;
}

// Functions may call each other to any depth, so this walks instead of recursing.
bool Operators::drawsRandomly(const Graph& function) {
  absl::flat_hash_set<const Graph*> reached;
  std::vector<const Graph*> pending = {&function};
  bool draws = false;
  while (!draws && !pending.empty()) {
    const Graph* graph = pending.back();
    pending.pop_back();
    if (const auto known = randomFunctions_.find(graph); known != randomFunctions_.end()) {
      draws = known->second;
      continue;
    }
    if (!reached.insert(graph).second) continue;
    for (const Node* node : graph->nodes()) {
      for (const Graph* nested : node->subgraphs()) pending.push_back(nested);
      if (const Graph* called = functionOf(*node)) pending.push_back(called);
      if (node->isCall() && !node->body() && ownEffects(*node).random) draws = true;
    }
  }
  if (draws) reached = {&function};
  for (const Graph* graph : reached) randomFunctions_[graph] = draws;
  return draws;
}

Operators::NestedEffects Operators::analyseNested(const Node& node) {
  NestedEffects effects{std::vector<bool>(node.operands().size()), std::vector<bool>(node.operands().size())};
  const bool mayShare = traits().hasMutableTensors;
  for (const Graph* graph : node.subgraphs()) {
    GraphFacts facts(*graph, *this);
    std::vector<Value*> inputs = graph->inputs();
    if (graph == node.body()) inputs.resize(node.operands().size());
    // Only a body says which operand each input stands for; for the others, any may be any.
    const auto mark = [&](size_t input, std::vector<bool>& operands) {
      if (graph == node.body()) {
        operands[input] = true;
      } else {
        operands.assign(operands.size(), true);
      }
    };
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (facts.isWritten(inputs[i])) mark(i, effects.written);
      if (mayShare && facts.reachesOutput(inputs[i])) mark(i, effects.aliased);
    }
    if (mayShare && facts.anyTwoAlias(graph->outputs())) effects.others.resultsOverlap = true;
    for (const Node* inner : graph->nodes()) {
      const Effects innerEffects = effectsOf(*inner);
      effects.others.reshapes |= innerEffects.reshapes;
      effects.others.random |= innerEffects.random;
      effects.others.stateful |= innerEffects.stateful;
      effects.others.observable |= innerEffects.observable;
    }
  }
  return effects;
}

Effects Operators::nestedEffects(const Node& node) {
  const auto known = nested_.find(&node);
  if (known == nested_.end() || known->second.written.size() != node.operands().size()) {
    nested_.insert_or_assign(&node, analyseNested(node));
  }
  const NestedEffects& nested = nested_.at(&node);
  Effects effects = nested.others;
  for (size_t i = 0; i < node.operands().size(); ++i) {
    Value* operand = node.operands()[i];
    if (operand->type().isScalar()) continue;
    if (nested.aliased[i]) effects.aliased.push_back(operand);
    if (nested.written[i]) effects.written.push_back(operand);
  }
  return effects;
}

bool Operators::anyEffects() {
  if (traits().hasMutableTensors || !traits().unknownOperatorsArePure || !declared_.empty()) return true;
  for (; firstImpureOp_ < model_.opIdLimit(); ++firstImpureOp_) {
    for (const Signature* signature : entryOf(firstImpureOp_).overloads) {
      if (signature->random) return true;
    }
  }
  return false;
}

}  // namespace graphmatch
