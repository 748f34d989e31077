#include "subgraph/border.h"

#include <algorithm>
#include <iterator>
#include <queue>

#include "rewrite/outline.h"

namespace graphmatch {
namespace {

/// The bookkeeping outside all regions that only regions, and other such bookkeeping, read.
NodeSet findServants(const std::vector<Region>& regions) {
  NodeSet members;
  absl::flat_hash_set<const Graph*> graphs;
  for (const Region& region : regions) {
    members.insert(region.members.begin(), region.members.end());
    graphs.insert(&region.members[0]->graph());
  }
  NodeSet servants;
  const auto serves = [&](const Value* result) {
    return std::all_of(result->uses().begin(), result->uses().end(),
                       [&](const Use* use) { return members.contains(use->user()) || servants.contains(use->user()); });
  };
  for (const Graph* graph : graphs) {
    for (const Node* node = graph->lastNode(); node; node = node->previous()) {
      if (members.contains(node) || !isBookkeeping(*node)) continue;
      if (std::all_of(node->results().begin(), node->results().end(), serves)) servants.insert(node);
    }
  }
  return servants;
}

void absorbServants(Region& region, NodeSet& servants) {
  NodeSet members(region.members.begin(), region.members.end());
  const absl::flat_hash_set<const Value*> outputs(region.outputs.begin(), region.outputs.end());
  const uint64_t end = region.members.back()->order();
  const auto follows = [](const Node* a, const Node* b) { return precedes(b, a); };
  std::priority_queue<Node*, std::vector<Node*>, decltype(follows)> pending(follows);
  const auto offerUsers = [&](const Value* value) {
    const auto needsIt = [&](const Use* use) {
      return !members.contains(use->user()) && !servants.contains(use->user());
    };
    const bool leaves = outputs.contains(value) || std::any_of(value->uses().begin(), value->uses().end(), needsIt);
    for (const Use* use : value->uses()) {
      if (servants.contains(use->user()) && (!leaves || use->user()->order() < end)) pending.push(use->user());
    }
  };
  for (const Node* member : region.members)
    std::for_each(member->results().begin(), member->results().end(), offerUsers);
  const auto isAtHand = [&](const Value* value) {
    return value->producer()->order() < end || members.contains(value->producer());
  };
  while (!pending.empty()) {
    Node* node = pending.top();
    pending.pop();
    if (!std::all_of(node->operands().begin(), node->operands().end(), isAtHand) || !servants.erase(node)) continue;
    members.insert(node);
    region.members.push_back(node);
    std::for_each(node->results().begin(), node->results().end(), offerUsers);
  }
  std::sort(region.members.begin(), region.members.end(), precedes);
}

}  // namespace

std::vector<Value*> presentResults(const Node& node) {
  std::vector<Value*> results;
  std::copy_if(node.results().begin(), node.results().end(), std::back_inserter(results),
               [](const Value* result) { return result->type().kind != Type::Kind::None; });
  return results;
}

bool isUsedOutside(const Value& value, const NodeSet& members) {
  return std::any_of(value.uses().begin(), value.uses().end(),
                     [&](const Use* use) { return !members.contains(use->user()); });
}

std::vector<const Use*> outsideUses(const Region& region) {
  NodeSet inside = findServants({region});
  inside.insert(region.members.begin(), region.members.end());
  std::vector<const Use*> uses;
  for (const Node* member : region.members) {
    for (const Value* result : member->results()) {
      std::copy_if(result->uses().begin(), result->uses().end(), std::back_inserter(uses),
                   [&](const Use* use) { return !inside.contains(use->user()); });
    }
  }
  return uses;
}

void completeBorder(Region& region) {
  if (!std::is_sorted(region.members.begin(), region.members.end(), precedes))
    std::sort(region.members.begin(), region.members.end(), precedes);
  Outline outline{region.members, std::move(region.inputs), std::move(region.outputs)};
  completeInterface(outline);
  region.inputs = std::move(outline.inputs);
  region.outputs = outline.outputs.empty() ? presentResults(*region.members.back()) : std::move(outline.outputs);
  std::stable_partition(region.inputs.begin(), region.inputs.end(),
                        [](const Value* input) { return !isFixed(*input); });
}

void absorbBookkeeping(std::vector<Region>& regions) {
  if (regions.empty() || regions[0].members[0]->graph().model().info().dialect != Dialect::Aten) return;
  NodeSet servants = findServants(regions);
  for (Region& region : regions) absorbServants(region, servants);
}

}  // namespace graphmatch
