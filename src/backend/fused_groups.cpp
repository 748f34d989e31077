#include "backend/fused_groups.h"

#include <algorithm>
#include <set>

#include "analysis/dependencies.h"
#include "ir/node_sets.h"
#include "subgraph/schedule.h"

namespace graphmatch {
namespace {

void setGroups(FusedGroups& fused, std::vector<std::vector<Node*>> groups) {
  fused.groups = std::move(groups);
  fused.indexOf.clear();
  for (size_t index = 0; index < fused.groups.size(); ++index) {
    for (const Node* call : fused.groups[index]) fused.indexOf[call] = index;
  }
}

std::vector<std::vector<Node*>> joinOverlapping(const Graph& graph, const Coverage& coverage, const NodeSet& repeatable,
                                                NodePairTest canShareRegion) {
  NodeSets sets;
  for (std::vector<Node*> group : coverage.groups) {
    std::erase_if(group, [&](const Node* call) { return repeatable.contains(call); });
    if (!std::ranges::all_of(group, [&](const Node* call) { return canShareRegion(call, group[0]); })) continue;
    for (const Node* call : group) sets.unite(call, group[0]);
  }
  std::vector<std::vector<Node*>> groups;
  absl::flat_hash_map<const Node*, size_t> indexOfSet;
  for (Node* call : graph.nodes()) {
    if (!sets.contains(call)) continue;
    const auto [entry, isNew] = indexOfSet.emplace(sets.find(call), groups.size());
    if (isNew) groups.emplace_back();
    groups[entry->second].push_back(call);
  }
  return groups;
}

/// The groups with a call that something else follows before their last one.
std::set<size_t> findInterrupted(const Graph& graph, const FusedGroups& fused, GraphFacts& facts) {
  const Dependencies dependencies(graph, facts);
  std::set<size_t> interrupted;
  for (const Node* call : graph.nodes()) {
    dependencies.forEachBefore(*call, Dependencies::Tie::Sequence, [&](const Node* earlier) {
      const std::span<Node* const> group = fused.groupOf(earlier);
      if (!group.empty() && group.data() != fused.groupOf(call).data() && precedes(call, group.back()))
        interrupted.insert(fused.indexOf.at(earlier));
    });
  }
  return interrupted;
}

absl::StatusOr<std::vector<Node*>> orderAsUnits(const Graph& graph, const FusedGroups& fused, GraphFacts& facts) {
  std::vector<Region> regions(fused.groups.size());
  std::vector<Region*> units;
  for (Region& region : regions) {
    region.members = fused.groups[units.size()];
    units.push_back(&region);
  }
  return scheduleAsUnits(graph, units, facts);
}

}  // namespace

std::span<Node* const> FusedGroups::groupOf(const Node* call) const {
  const auto found = indexOf.find(call);
  return found == indexOf.end() ? std::span<Node* const>() : groups[found->second];
}

FusedGroups findFusedGroups(const Graph& graph, const Coverage& coverage, const NodeSet& repeatable,
                            NodePairTest canShareRegion, GraphFacts& facts) {
  FusedGroups fused{.order = {graph.nodes().begin(), graph.nodes().end()}};
  if (coverage.groups.empty()) return fused;
  setGroups(fused, joinOverlapping(graph, coverage, repeatable, canShareRegion));
  const std::set<size_t> interrupted = findInterrupted(graph, fused, facts);
  if (interrupted.empty()) return fused;
  if (absl::StatusOr<std::vector<Node*>> order = orderAsUnits(graph, fused, facts); order.ok()) {
    fused.order = *std::move(order);
    return fused;
  }
  for (const size_t index : interrupted) fused.groups[index].clear();
  setGroups(fused, fused.groups);
  return fused;
}

}  // namespace graphmatch
