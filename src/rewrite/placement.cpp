#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

/// Calls `visit` on the producer of each value of the graph that the plan reads.
template <typename Visit>
void forEachSource(const Plan& plan, Visit visit) {
  const auto visitAttached = [&](const Value* value) {
    if (value->producer()->attached()) visit(value->producer());
  };
  for (const Node* draft : plan.drafts)
    std::for_each(draft->operands().begin(), draft->operands().end(), visitAttached);
  std::for_each(plan.replacements.begin(), plan.replacements.end(), visitAttached);
}

template <typename Visit>
void forEachOutsideUser(const Plan& plan, const Value* value, Visit visit) {
  for (const Use* use : value->uses()) {
    if (!plan.removes(use->user())) visit(use->user());
  }
}

using Predecessors = absl::flat_hash_map<const Node*, const Node*>;

absl::Status cycleThrough(const Node* source, const Predecessors& predecessors, const Plan& plan) {
  std::vector<const Node*> path = {source};
  while (predecessors.contains(path.back())) path.push_back(predecessors.at(path.back()));
  std::reverse(path.begin(), path.end());
  const auto reader = std::find_if(plan.matched.begin(), plan.matched.end(), [&](const Node* node) {
    return std::any_of(node->operands().begin(), node->operands().end(),
                       [&](const Value* operand) { return operand->producer() == source; });
  });
  if (reader != plan.matched.end()) path.push_back(*reader);
  return invalid("it would make a cycle: ", join(path, " -> ", [](const Node* node) { return quote(node->label()); }));
}

/// Collects everything between the outside users and `latest` that depends on them.
absl::Status findMoved(Plan& plan, const Node& latest) {
  absl::flat_hash_set<const Node*> sources;
  forEachSource(plan, [&](const Node* source) { sources.insert(source); });
  Predecessors predecessors;
  const auto follow = [&](const Value* value) {
    forEachOutsideUser(plan, value, [&](Node* user) {
      if (precedes(&latest, user)) return;
      const bool isNew = predecessors.emplace(user, value->producer()).second;
      if (isNew) plan.moved.push_back(user);
    });
  };
  std::for_each(plan.olds.begin(), plan.olds.end(), follow);
  std::for_each(plan.awaited.begin(), plan.awaited.end(), follow);
  for (size_t i = 0; i < plan.moved.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const Node* node = plan.moved[i];
    if (sources.contains(node)) return cycleThrough(node, predecessors, plan);
    std::for_each(node->results().begin(), node->results().end(), follow);
  }
  std::sort(plan.moved.begin(), plan.moved.end(), precedes);
  return absl::OkStatus();
}

}  // namespace

absl::Status choosePosition(Plan& plan) {
  Node* end = plan.matched.back()->graph().returnNode();
  const Node* latestSource = nullptr;
  forEachSource(plan, [&](const Node* source) {
    if (!latestSource || source->order() > latestSource->order()) latestSource = source;
  });
  Node* firstUser = end;
  const auto noteUser = [&](Node* user) {
    if (user->order() < firstUser->order()) firstUser = user;
  };
  for (const Value* old : plan.olds) forEachOutsideUser(plan, old, noteUser);
  for (const Value* inner : plan.awaited) forEachOutsideUser(plan, inner, noteUser);
  Node* root = plan.matched.back();
  plan.position = precedes(root, firstUser) ? root : firstUser;
  if (!latestSource || precedes(latestSource, plan.position)) return absl::OkStatus();
  // The drafts have to wait for what they read, and users that come before that have to wait for the drafts.
  plan.position = latestSource->next() ? latestSource->next() : end;
  if (precedes(latestSource, firstUser)) return absl::OkStatus();
  return findMoved(plan, *latestSource);
}

}  // namespace graphmatch
