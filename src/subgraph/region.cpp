#include "graphmatch/subgraph/region.h"

#include <algorithm>

#include "base/status.h"
#include "graphmatch/match/match.h"
#include "rewrite/outline.h"
#include "subgraph/border.h"
#include "subgraph/bound_names.h"

namespace graphmatch {
namespace {

void listValues(std::string& text, std::string_view noun, const std::vector<Value*>& values) {
  append(text, counted(values.size(), noun), ":\n");
  for (const Value* value : values) {
    append(text, "  ", printable(value->name()), ": ", printable(value->type().toString()),
           isFixed(*value) ? " (constant)\n" : "\n");
  }
}

}  // namespace

std::string Region::toString() const {
  std::string text = cat(counted(members.size(), "member"), ":\n");
  for (const Node* member : members)
    append(text, "  ", printable(member->label()), ": ", printable(member->op()), '\n');
  listValues(text, "input", inputs);
  listValues(text, "output", outputs);
  return text;
}

absl::StatusOr<std::vector<Region>> findRegions(const Model& model, const Bounds& bounds) {
  if (bounds.starts.empty()) return invalid("a region needs a start");
  if (bounds.ends.empty()) return invalid("a region needs an end");
  GM_ASSIGN_OR_RETURN(const std::vector<ResolvedBounds> places, resolveBounds(model, bounds.starts, bounds.ends));
  ModelFacts facts(model);
  return regionsToMerge(places, facts);
}

absl::StatusOr<std::vector<Region>> findPatternRegions(const Model& model, const std::vector<Rule>& patterns) {
  GM_ASSIGN_OR_RETURN(const MatchResult found, findMatches(model, patterns));
  std::vector<Region> regions;
  NodeSet taken;
  for (const AnchorGraph& match : found.matches) {
    // Matches may share the nodes that their patterns keep, but a node has one body.
    const auto isTaken = [&](const Node* node) { return taken.contains(node); };
    if (std::any_of(match.nodes().begin(), match.nodes().end(), isTaken)) continue;
    Outline outline = outlineOf(match, taken);
    taken.insert(outline.members.begin(), outline.members.end());
    regions.push_back({std::move(outline.members), std::move(outline.inputs), std::move(outline.outputs),
                       std::move(outline.parameters), match.rule()});
  }
  return regions;
}

}  // namespace graphmatch
