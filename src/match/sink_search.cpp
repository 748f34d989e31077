#include "match/sink_search.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace graphmatch {
namespace {

constexpr uint64_t kStepsWorthRemembering = 32;

}  // namespace

SinkSearch::Candidates& SinkSearch::search(int sink, const Match& match, uint64_t& steps) {
  const Value* from = nullptr;
  int depth = 0;
  for (const Pattern::Anchor& anchor : pattern_.sinks[sink].anchors) {
    const Value* value = match.slots[anchor.variable].asValue();
    if (!value || (from && value->useCount() >= from->useCount())) continue;
    from = value;
    depth = anchor.depth;
  }
  const std::tuple key(from, sink, depth);
  if (const auto known = remembered_.find(key); known != remembered_.end()) return known->second;
  Candidates& found = latest_[sink];
  found.nodes.clear();
  found.first = 0;
  const uint64_t before = steps;
  if (from) collect(pattern_.sinks[sink], from, depth, found, steps);
  if (steps - before < kStepsWorthRemembering) return found;
  return remembered_.emplace(key, std::move(found)).first->second;
}

void SinkSearch::collect(const Pattern::Sink& sink, const Value* from, int depth, Candidates& found, uint64_t& steps) {
  std::vector<const Value*> frontier = {from};
  absl::flat_hash_set<const Node*> expanded;
  for (int level = 1; level <= depth && !frontier.empty(); ++level) {
    for (const Value* value : std::exchange(frontier, {})) {
      for (const Use* use : value->uses()) {
        ++steps;
        Node* user = use->user();
        if (!user->isCall() || !table_.anyAccepts(user->opId())) continue;
        if (table_.heads(sink, user->opId())) found.nodes.push_back(user);
        if (level == depth || !expanded.insert(user).second) continue;
        frontier.insert(frontier.end(), user->results().begin(), user->results().end());
      }
    }
  }
  std::sort(found.nodes.begin(), found.nodes.end(), precedes);
  found.nodes.erase(std::unique(found.nodes.begin(), found.nodes.end()), found.nodes.end());
}

}  // namespace graphmatch
