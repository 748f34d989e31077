#include "analysis/bookkeeping.h"

#include <algorithm>
#include <queue>

#include "dialect/semantics.h"

namespace graphmatch {
namespace {

bool follows(const Node* a, const Node* b) { return precedes(b, a); }

/// The bookkeeping that can be reached from `members` through bookkeeping alone, with users before what they read.
std::vector<const Node*> bookkeepingBehind(const NodeSet& members) {
  std::vector<const Node*> pending(members.begin(), members.end());
  std::vector<const Node*> found;
  NodeSet seen;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Value* result : node->results()) {
      for (const Use* use : result->uses()) {
        const Node* user = use->user();
        if (members.contains(user) || seen.contains(user) || !isBookkeeping(*user)) continue;
        seen.insert(user);
        found.push_back(user);
        pending.push_back(user);
      }
    }
  }
  std::sort(found.begin(), found.end(), follows);
  return found;
}

}  // namespace

bool isNumber(const Value* value) { return value->type().isScalar(); }

bool isBookkeeping(const Node& node) { return semanticsOf(node.graph()).isBookkeeping(node); }

NodeSet findServants(const NodeSet& members, const NodeSet& taken) {
  NodeSet servants;
  const auto serves = [&](const Value* result) {
    return std::all_of(result->uses().begin(), result->uses().end(),
                       [&](const Use* use) { return members.contains(use->user()) || servants.contains(use->user()); });
  };
  for (const Node* node : bookkeepingBehind(members)) {
    if (!taken.contains(node) && std::all_of(node->results().begin(), node->results().end(), serves))
      servants.insert(node);
  }
  return servants;
}

void absorbServants(std::vector<Node*>& members, std::span<Value* const> outputs, NodeSet& servants) {
  if (servants.empty()) return;
  NodeSet inside(members.begin(), members.end());
  const absl::flat_hash_set<const Value*> given(outputs.begin(), outputs.end());
  const uint64_t end = members.back()->order();
  std::priority_queue<Node*, std::vector<Node*>, decltype(&follows)> pending(follows);
  const auto offerUsers = [&](const Value* value) {
    const auto needsIt = [&](const Use* use) {
      return !inside.contains(use->user()) && !servants.contains(use->user());
    };
    const bool leaves = given.contains(value) || std::any_of(value->uses().begin(), value->uses().end(), needsIt);
    for (const Use* use : value->uses()) {
      if (servants.contains(use->user()) && (!leaves || use->user()->order() < end)) pending.push(use->user());
    }
  };
  for (const Node* member : members) std::for_each(member->results().begin(), member->results().end(), offerUsers);
  const auto isAtHand = [&](const Value* value) {
    return value->producer()->order() < end || inside.contains(value->producer());
  };
  while (!pending.empty()) {
    Node* node = pending.top();
    pending.pop();
    if (!servants.contains(node) || !std::all_of(node->operands().begin(), node->operands().end(), isAtHand)) continue;
    servants.erase(node);
    inside.insert(node);
    members.push_back(node);
    std::for_each(node->results().begin(), node->results().end(), offerUsers);
  }
  std::sort(members.begin(), members.end(), precedes);
}

}  // namespace graphmatch
