#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/text.h"
#include "graphmatch/match/match.h"
#include "match/match_state.h"

namespace graphmatch {

AnchorGraph::AnchorGraph(const Match& match)
    : rule_(match.rule->name), nodes_(match.nodes), calls_(match.calls), outputs_(match.outputs) {
  const Pattern& pattern = match.rule->pattern;
  outputs_.insert(outputs_.end(), match.escapes.begin(), match.escapes.end());
  for (const int input : pattern.inputs) {
    forEachLeaf(match.slots[input], [&](const Term& leaf) {
      if (leaf.asValue()) inputs_.push_back(leaf.asValue());
    });
  }
  for (int index = 0; index < std::ssize(pattern.variables); ++index) {
    const Pattern::Variable& variable = pattern.variables[index];
    const Term& term = match.slots[index];
    if (variable.name.empty() || variable.kind == Pattern::Variable::Kind::Rest) continue;
    if (variable.name[0] != '@') {
      bindings_.emplace_back(variable.name, term);
      if (term.items().empty()) continue;
      // The matcher may have made the list, and soon forgets it.
      lists_.push_back(std::make_shared<const std::vector<Term>>(term.items().begin(), term.items().end()));
      bindings_.back().second = Term::list(*lists_.back(), term.listKind()).withWire(term.wire());
    } else if (const int call = match.callWith(index); call != Pattern::kNone || term.asValue()) {
      labels_.emplace_back(variable.name, term.asValue() ? term.asValue()->producer() : match.calls[call]);
    }
  }
}

std::vector<Value*> AnchorGraph::otherInputs() const {
  absl::flat_hash_set<const Value*> seen(inputs_.begin(), inputs_.end());
  std::vector<Value*> others;
  for (const Node* node : nodes_) {
    for (Value* operand : node->operands()) {
      if (seen.insert(operand).second) others.push_back(operand);
    }
    seen.insert(node->results().begin(), node->results().end());
  }
  return others;
}

Node* AnchorGraph::getNodeByTensorName(std::string_view name) const {
  if (name.starts_with('@')) {
    for (const auto& [label, node] : labels_) {
      if (label == name) return node;
    }
    const std::string variable = cat('%', name.substr(1));
    for (auto binding = bindings_.rbegin(); binding != bindings_.rend(); ++binding) {
      if (binding->first == variable && binding->second.asValue()) return binding->second.asValue()->producer();
    }
  }
  const auto named = std::find_if(nodes_.begin(), nodes_.end(), [&](const Node* node) {
    return std::any_of(node->results().begin(), node->results().end(),
                       [&](const Value* result) { return result->name() == name; });
  });
  return named == nodes_.end() ? nullptr : *named;
}

}  // namespace graphmatch
