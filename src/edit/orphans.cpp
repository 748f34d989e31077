#include "edit/orphans.h"

#include "analysis/graph_facts.h"

namespace graphmatch {

void eraseOrphansBehind(std::span<Value* const> values, Operators& operators) {
  if (values.empty()) return;
  Graph& graph = values[0]->producer()->graph();
  GraphFacts facts(graph, operators);
  std::vector<const Value*> pending(values.begin(), values.end());
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    Node& producer = *value->producer();
    if (!producer.attached()) continue;
    const bool isUnusedConstant = value->isWeight() && value->constant() && value->useCount() == 0;
    const bool isOrphan = producer.isCall() ? facts.isDead(producer) : isUnusedConstant;
    if (!isOrphan) continue;
    pending.insert(pending.end(), producer.operands().begin(), producer.operands().end());
    facts.forget(producer);
    graph.erase(&producer);
  }
}

}  // namespace graphmatch
