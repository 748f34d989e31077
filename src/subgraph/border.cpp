#include "subgraph/border.h"

#include <algorithm>
#include <iterator>

#include "ir/waiting.h"

namespace graphmatch {

bool isUsedOutside(const Value& value, const NodeSet& members) {
  return std::any_of(value.uses().begin(), value.uses().end(),
                     [&](const Use* use) { return !members.contains(use->user()); });
}

std::vector<const Use*> outsideUses(const Region& region) {
  NodeSet inside(region.members.begin(), region.members.end());
  inside.merge(findServants(inside));
  std::vector<const Use*> uses;
  for (const Node* member : region.members) {
    for (const Value* result : member->results()) {
      std::copy_if(result->uses().begin(), result->uses().end(), std::back_inserter(uses),
                   [&](const Use* use) { return !inside.contains(use->user()) && !onlyWaits(*use); });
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
  region.outputs = std::move(outline.outputs);
  if (!region.pattern.empty()) return;
  std::stable_partition(region.inputs.begin(), region.inputs.end(),
                        [](const Value* input) { return !isFixed(*input); });
  putWaitsLast(region.inputs, region.members);
}

void absorbBookkeeping(std::vector<Region>& regions) {
  NodeSet members;
  for (const Region& region : regions) members.insert(region.members.begin(), region.members.end());
  NodeSet servants = findServants(members);
  for (Region& region : regions) absorbServants(region.members, region.outputs, servants);
}

}  // namespace graphmatch
