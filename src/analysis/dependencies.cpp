#include "analysis/dependencies.h"

#include <algorithm>

namespace graphmatch {
namespace {

/// A merged operator or a branch acts on the world only through what it holds.
bool actsOnTheWorld(const Node& node, Operators& operators) {
  const Signature* signature = operators.signatureOf(node);
  if (!operators.effectsOf(node).observable || (signature && signature->asserts)) return false;
  for (const Graph* nested : node.subgraphs()) {
    for (const Node* inner : nested->nodes()) {
      if (actsOnTheWorld(*inner, operators)) return true;
    }
  }
  return !node.hasSubgraphs();
}

}  // namespace

Dependencies::Dependencies(const Graph& graph, GraphFacts& facts, const Node* first, const Node* last) : graph_(graph) {
  Operators& operators = facts.operators();
  if (!operators.anyEffects() || operators.traits().hasControlEdges) return;
  struct Accesses {
    const Node* writer = nullptr;
    std::vector<const Node*> readersSince;
  };
  absl::flat_hash_map<size_t, Accesses> storages;
  const Node* lastInSequence = nullptr;
  const Node* lastWithState = nullptr;
  for (const Node* node = first; node && !precedes(last, node); node = node->next()) {
    const auto follow = [&](const Node* earlier, Tie tie) {
      if (earlier && earlier != node) hidden_[node].push_back({earlier, tie});
    };
    for (const Value* operand : node->operands()) {
      if (!facts.isWritten(operand)) continue;
      Accesses& accesses = storages[facts.storageOf(operand)];
      follow(accesses.writer, Tie::Write);
      accesses.readersSince.push_back(node);
    }
    const Effects effects = operators.effectsOf(*node);
    for (const Value* target : effects.written) {
      Accesses& accesses = storages[facts.storageOf(target)];
      for (const Node* reader : accesses.readersSince) follow(reader, Tie::Read);
      accesses = {node, {}};
    }
    if (effects.stateful) {
      follow(lastWithState, Tie::Write);
      lastWithState = node;
    }
    if (effects.random || actsOnTheWorld(*node, operators)) {
      follow(lastInSequence, Tie::Sequence);
      lastInSequence = node;
    }
  }
}

NodeSet Dependencies::ancestors(NodeSet seeds, Tie loosest) const {
  for (const Node* node = graph_.lastNode(); node; node = node->previous()) {
    if (seeds.contains(node)) forEachBefore(*node, loosest, [&](const Node* earlier) { seeds.insert(earlier); });
  }
  return seeds;
}

NodeSet Dependencies::descendants(NodeSet seeds, Tie loosest) const {
  for (const Node* node : graph_.nodes()) {
    forEachBefore(*node, loosest, [&](const Node* earlier) {
      if (seeds.contains(earlier)) seeds.insert(node);
    });
  }
  return seeds;
}

}  // namespace graphmatch
