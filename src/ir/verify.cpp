#include <vector>

#include "base/status.h"
#include "graphmatch/ir/graph.h"
#include "ir/edit_checks.h"

namespace graphmatch {
namespace {

template <typename... Pieces>
absl::Status broken(const Node& node, const Pieces&... pieces) {
  return absl::FailedPreconditionError(cat("the graph is broken: ", quote(node.label()), ' ', pieces...));
}

absl::Status verifyOperands(const Node& node) {
  for (const Value* operand : node.operands()) {
    const Node& producer = *operand->producer();
    if (&producer.graph() != &node.graph()) return broken(node, "reads ", quote(operand->name()), " of another graph");
    if (!producer.attached()) return broken(node, "reads ", quote(operand->name()), ", which is not in the graph");
    if (producer.order() >= node.order())
      return broken(node, "reads ", quote(operand->name()), " before it is defined");
  }
  return absl::OkStatus();
}

/// Adds the uses of the node's results to `total`.
absl::Status verifyUses(const Node& node, size_t& total) {
  for (const Value* result : node.results()) {
    size_t count = 0;
    for (const Use* use : result->uses()) {
      const bool sound =
          use->value() == result && use->user()->attached() && use->user()->operands()[use->index()] == result;
      if (!sound) return broken(node, "has a stale use");
      ++count;
    }
    if (count != result->useCount()) return broken(node, "miscounts its uses");
    total += count;
  }
  return absl::OkStatus();
}

absl::Status verifyNesting(const Node& node, std::vector<const Graph*>& nested) {
  for (const Graph* graph : node.subgraphs()) {
    if (graph->owner() != &node) return broken(node, "shares a nested graph with another node");
    nested.push_back(graph);
  }
  const Graph* body = node.body();
  if (body && (!takesOperands(*body, node.operands().size()) || body->outputs().size() != node.results().size())) {
    return broken(node, "and its body differ in their inputs or outputs");
  }
  return absl::OkStatus();
}

/// Adds the graphs that are nested in `graph` to `nested`.
absl::Status verifyOne(const Graph& graph, std::vector<const Graph*>& nested) {
  size_t uses = 0;
  size_t operands = graph.outputs().size();
  for (const Value* input : graph.inputs()) GM_RETURN_IF_ERROR(verifyUses(*input->producer(), uses));
  for (const Node* node : graph.nodes()) {
    if (node->order() <= (node->previous() ? node->previous()->order() : 0)) return broken(*node, "is out of order");
    GM_RETURN_IF_ERROR(verifyOperands(*node));
    GM_RETURN_IF_ERROR(verifyUses(*node, uses));
    if (node->hasSubgraphs()) GM_RETURN_IF_ERROR(verifyNesting(*node, nested));
    operands += node->operands().size();
  }
  GM_RETURN_IF_ERROR(verifyOperands(*graph.returnNode()));
  if (uses != operands) return broken(*graph.returnNode(), "ends a graph whose values are read from outside it");
  return absl::OkStatus();
}

}  // namespace

absl::Status Graph::verify() const {
  std::vector<const Graph*> pending = {this};
  for (size_t i = 0; i < pending.size(); ++i) GM_RETURN_IF_ERROR(verifyOne(*pending[i], pending));
  return absl::OkStatus();
}

}  // namespace graphmatch
