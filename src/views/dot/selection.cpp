#include "views/dot/selection.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/waiting.h"

namespace graphmatch::dot {
namespace {

/// A value with more readers, such as the mask of every layer, would make neighbours of calls that are far apart.
constexpr size_t kMostReadersFollowed = 8;

bool isCopy(const Node& call, Operators& operators) {
  if (readOperandsOf(call).size() != 1) return false;
  const Signature* signature = operators.signatureOf(call);
  return call.op() == operators.traits().copyOperator || (signature && signature->copy);
}

bool isRead(const Value& value) {
  return std::ranges::any_of(value.uses(), [](const Use* use) { return !onlyWaits(*use); });
}

}  // namespace

Selection::Selection(Operators& operators, const ViewOptions& options, Detail detail) : highlights_(options) {
  for (const Graph* graph : operators.model().graphs()) findWeights(*graph, operators, detail);
}

void Selection::findWeights(const Graph& graph, Operators& operators, Detail detail) {
  const auto needsBox = [&](const Value& value) { return isGraphOutput(&value) || highlightOf(*value.producer()); };
  for (const Value* input : graph.inputs()) {
    if (input->isWeight() && !needsBox(*input)) weights_.emplace(input, input);
  }
  if (detail == Detail::Complete) return;

  // Exporters also spell a weight as a call that states it, or as a copy of another.
  for (const Node* call : graph.nodes()) {
    if (call->results().size() != 1) continue;
    const Value* result = call->result();
    const Value* weight = statesConstant(*call) ? result : nullptr;
    if (isCopy(*call, operators)) weight = weightBehind(*call->operands().front());
    if (weight && isRead(*result) && !needsBox(*result)) weights_.emplace(result, weight);
  }
}

void Selection::narrowTo(const Node& centre, size_t hops) {
  centre_ = &centre;
  neighbourhood_ = {&centre};
  for (const Value* result : centre.results()) weights_.erase(result);

  std::vector<const Node*> frontier = {&centre};
  const auto reach = [&](const Node* node) {
    const bool isNew = neighbourhood_.insert(node).second;
    if (isNew && node->kind() != Node::Kind::Return) frontier.push_back(node);
  };
  for (size_t hop = 0; hop < hops && !frontier.empty(); ++hop) {
    for (const Node* node : std::exchange(frontier, {})) {
      for (const Value* operand : node->operands()) {
        if (!weightBehind(*operand)) reach(operand->producer());
      }
      for (const Value* result : node->results()) {
        if (node != &centre && result->useCount() > kMostReadersFollowed) continue;
        for (const Use* use : result->uses()) reach(use->user());
      }
    }
  }
}

bool Selection::has(const Node& node) const {
  if (centre_ && &node.graph() == &centre_->graph() && !neighbourhood_.contains(&node)) return false;
  return node.results().size() != 1 || !weightBehind(*node.result());
}

const Value* Selection::weightBehind(const Value& value) const {
  const auto found = weights_.find(&value);
  return found == weights_.end() ? nullptr : found->second;
}

}  // namespace graphmatch::dot
