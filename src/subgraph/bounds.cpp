#include "subgraph/bounds.h"

#include <algorithm>

#include "base/status.h"
#include "ir/waiting.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

using Hit = Bound::Hit;

/// The first of `bounds` that has no node in `nodes`, or null.
const Bound* firstOutside(const std::vector<Bound>& bounds, const NodeSet& nodes) {
  const auto found = std::find_if(bounds.begin(), bounds.end(), [&](const Bound& bound) {
    return std::none_of(bound.hits.begin(), bound.hits.end(), [&](const Hit& hit) { return nodes.contains(hit.node); });
  });
  return found == bounds.end() ? nullptr : &*found;
}

absl::Status checkPaths(const ResolvedBounds& bounds, const NodeSet& onPath, const NodeSet& members,
                        const Dependencies& dependencies) {
  if (const Bound* start = firstOutside(bounds.starts, onPath)) {
    const NodeSet afterEnds = dependencies.descendants(nodesOf(bounds.ends), Dependencies::Tie::Operand);
    const bool swapped = afterEnds.contains(start->hits[0].node);
    return invalid("no path leads from the start ", quote(start->name), " to an end",
                   swapped ? "; it comes after one, so are start and end swapped?" : "");
  }
  const Bound* end = firstOutside(bounds.ends, members);
  if (!end) return absl::OkStatus();
  if (!end->hits.back().node->isCall()) return invalid("the end ", quote(end->name), " is an input, not a result");
  return invalid("no path leads from a start to the end ", quote(end->name));
}

void addBorderOf(const ResolvedBounds& bounds, const NodeSet& onPath, const NodeSet& members, Region& region) {
  const auto isByMember = [&](const Use* use) { return members.contains(use->user()); };
  for (const Bound& start : bounds.starts) {
    for (const Hit& hit : start.hits) {
      if (!onPath.contains(hit.node)) continue;
      if (hit.node->isCall()) {
        const std::span<Value* const> operands = readOperandsOf(*hit.node);
        region.inputs.insert(region.inputs.end(), operands.begin(), operands.end());
      } else if (std::any_of(hit.value->uses().begin(), hit.value->uses().end(), isByMember)) {
        region.inputs.push_back(hit.value);
      }
    }
  }
  for (const Bound& end : bounds.ends) {
    for (const Hit& hit : end.hits) {
      if (!members.contains(hit.node)) continue;
      for (Value* result : hit.value ? std::vector{hit.value} : presentResults(*hit.node)) {
        if (!end.isSeveral || result->useCount() == 0 || isUsedOutside(*result, members))
          region.outputs.push_back(result);
      }
    }
  }
}

/// The first node that is a start, or that reads an input which is one.
const Node* firstStartOf(const ResolvedBounds& bounds) {
  const Node* first = bounds.graph->returnNode();
  for (const Node* start : nodesOf(bounds.starts)) {
    if (start->isCall()) {
      first = std::min(first, start, precedes);
      continue;
    }
    for (const Use* use : start->result()->uses()) first = std::min<const Node*>(first, use->user(), precedes);
  }
  return first;
}

/// `ends` and all that they follow, in topological order, but no call before `first`.
std::vector<const Node*> ancestorsBackTo(const Node* first, const NodeSet& ends, const Dependencies& dependencies) {
  NodeSet seen = ends;
  std::vector<const Node*> ancestors(ends.begin(), ends.end());
  for (size_t i = 0; i < ancestors.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    dependencies.forEachBefore(*ancestors[i], Dependencies::Tie::Read, [&](const Node* earlier) {
      if (earlier->isCall() && precedes(earlier, first)) return;
      const bool isNew = seen.insert(earlier).second;
      if (isNew) ancestors.push_back(earlier);
    });
  }
  std::ranges::sort(ancestors, precedes);
  return ancestors;
}

absl::StatusOr<Region> regionBetween(const ResolvedBounds& bounds, GraphFacts& facts) {
  const NodeSet starts = nodesOf(bounds.starts);
  const NodeSet ends = nodesOf(bounds.ends);
  const Node* first = firstStartOf(bounds);
  const Node* last = *std::max_element(ends.begin(), ends.end(), precedes);
  const Dependencies dependencies(*bounds.graph, facts, first, last);
  NodeSet onPath;
  for (const Node* node : ancestorsBackTo(first, ends, dependencies)) {
    if (starts.contains(node)) onPath.insert(node);
    dependencies.forEachBefore(*node, Dependencies::Tie::Read, [&](const Node* earlier) {
      if (onPath.contains(earlier)) onPath.insert(node);
    });
  }
  return regionOnPaths(bounds, onPath, dependencies);
}

}  // namespace

NodeSet nodesOf(const std::vector<Bound>& bounds) {
  NodeSet nodes;
  for (const Bound& bound : bounds) {
    for (const Hit& hit : bound.hits) nodes.insert(hit.node);
  }
  return nodes;
}

absl::StatusOr<std::vector<Region>> regionsToMerge(const std::vector<ResolvedBounds>& places, ModelFacts& facts) {
  std::vector<Region> regions;
  for (const ResolvedBounds& place : places) {
    GM_ASSIGN_OR_RETURN(Region region, regionBetween(place, facts.of(*place.graph)));
    regions.push_back(std::move(region));
  }
  absorbBookkeeping(regions);
  for (Region& region : regions) completeBorder(region);
  return regions;
}

absl::StatusOr<Region> regionOnPaths(const ResolvedBounds& bounds, const NodeSet& onPath,
                                     const Dependencies& dependencies) {
  Region region;
  for (const Node* node : onPath) {
    if (node->isCall()) region.members.push_back(bounds.graph->model().nodeWithId(node->id()));
  }
  std::ranges::sort(region.members, precedes);
  const NodeSet members(region.members.begin(), region.members.end());
  GM_RETURN_IF_ERROR(checkPaths(bounds, onPath, members, dependencies));
  addBorderOf(bounds, onPath, members, region);
  return region;
}

}  // namespace graphmatch
