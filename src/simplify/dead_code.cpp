#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/called_functions.h"
#include "analysis/nesting.h"
#include "ir/waiting.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

void dropUnreadOperands(Node& owner, Workbench& bench) {
  const size_t before = owner.operands().size();
  settleSharedOperands(owner);
  if (owner.operands().size() < before) bench.noteChange();
}

/// Drops the waits for calls that have no effect. A merged operator keeps its own, since its body has an input for
/// each.
void dropIdleWaits(Workbench& bench) {
  const auto isIdle = [&](const Value& awaited) { return !bench.facts().carriesOrder(&awaited); };
  for (Node* node : bench.graph().nodes()) {
    if (!node->body() && dropWaits(*node, isIdle)) bench.noteChange();
  }
}

void dropUncalledFunctions(Workbench& bench) {
  Model& model = bench.graph().model();
  if (model.functions().empty() || bench.semantics().hasEntryPoints(model.info())) return;
  const absl::flat_hash_set<const Graph*> called = functionsCalledFrom(model.graph(), bench.operators());
  for (const Graph* function : std::vector(model.functions())) {
    if (called.contains(function)) continue;
    model.eraseFunction(*function);
    bench.noteChange();
  }
}

}  // namespace

void dropDeadCode(Workbench& bench) {
  Graph& graph = bench.graph();
  if (bench.semantics().traits().hasControlEdges) dropIdleWaits(bench);
  const std::vector<Node*> nodes(graph.nodes().begin(), graph.nodes().end());
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!(*node)->attached()) continue;
    if (bench.facts().isDead(**node)) {
      bench.erase(**node);
    } else if ((*node)->hasSubgraphs()) {
      dropUnreadOperands(**node, bench);
    }
  }
  for (const Value* input : graph.inputs()) {
    if (input->isWeight() && input->constant() && input->useCount() == 0) bench.erase(*input->producer());
  }
  if (&graph == &graph.model().graph()) dropUncalledFunctions(bench);
}

}  // namespace graphmatch
