#include "subgraph/bounds.h"

#include <algorithm>

#include "base/status.h"
#include "base/string_map.h"
#include "ir/names.h"
#include "ir/waiting.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

using Hit = Bound::Hit;

/// Calls `visit` on each name of `graph` with what it stands for. A weight also goes by its key.
template <typename Visit>
void forEachName(const Graph& graph, const Visit& visit) {
  for (Value* input : graph.inputs()) {
    visit(input->name(), Hit{input->producer(), input});
    if (input->stored().key != input->name()) visit(input->stored().key, Hit{input->producer(), input});
  }
  for (Node* node : graph.nodes()) {
    visit(node->name(), Hit{node, nullptr});
    for (Value* result : node->results()) visit(result->name(), Hit{node, result});
  }
}

/// Looks up all names in one pass. A name that the graph has is no glob, and a node's name beats a tensor's.
class NameLookup {
 public:
  NameLookup(const Graph& graph, std::span<const std::string_view> names) : graph_(graph) {
    for (const std::string_view name : names) exact_[nameMeantBy(name, graph)];
    forEachName(graph, [&](std::string_view name, const Hit& hit) {
      if (const auto found = exact_.find(name); found != exact_.end() && !name.empty()) found->second.push_back(hit);
    });
  }

  Bound operator[](std::string_view name) const {
    Bound bound{name, false, exact_.at(nameMeantBy(name, graph_))};
    const auto isTensor = [](const Hit& hit) { return hit.value != nullptr; };
    if (!std::all_of(bound.hits.begin(), bound.hits.end(), isTensor)) std::erase_if(bound.hits, isTensor);
    // A name with several hits, such as a blob that layers rewrite in place, is treated like a glob.
    bound.isSeveral = bound.hits.size() != 1;
    if (!bound.hits.empty() || name.find_first_of("*?") == std::string_view::npos) return bound;
    forEachName(graph_, [&](std::string_view candidate, const Hit& hit) {
      if (!candidate.empty() && globMatches(name, candidate)) bound.hits.push_back(hit);
    });
    return bound;
  }

 private:
  const Graph& graph_;
  ViewMap<std::vector<Hit>> exact_;
};

absl::Status explainUnresolved(const std::vector<Graph*>& graphs, std::span<const std::string_view> names,
                               const ViewSet& found) {
  for (const std::string_view name : names) {
    if (found.contains(name)) continue;
    std::vector<std::string_view> known;
    for (const Graph* graph : graphs) forEachName(*graph, [&](std::string_view n, const Hit&) { known.push_back(n); });
    std::erase(known, "");
    return invalid("no node or tensor is called ", quote(name), didYouMean(name, known));
  }
  return invalid("the starts and the ends are not all in one graph");
}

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

}  // namespace

absl::StatusOr<std::vector<ResolvedBounds>> resolveBounds(const Model& model, std::span<const std::string> starts,
                                                          std::span<const std::string> ends) {
  std::vector<std::string_view> allNames(starts.begin(), starts.end());
  allNames.insert(allNames.end(), ends.begin(), ends.end());
  const std::vector<Graph*> graphs = model.graphs(false);
  std::vector<ResolvedBounds> complete;
  ViewSet found;
  for (Graph* graph : graphs) {
    const NameLookup lookup(*graph, allNames);
    bool hasAll = true;
    const auto resolve = [&](std::span<const std::string> names) {
      std::vector<Bound> resolved;
      for (const std::string& name : names) {
        resolved.push_back(lookup[name]);
        if (resolved.back().hits.empty()) {
          hasAll = false;
        } else {
          found.insert(name);
        }
      }
      return resolved;
    };
    ResolvedBounds resolved{graph, resolve(starts), resolve(ends)};
    if (hasAll) complete.push_back(std::move(resolved));
    if (hasAll && graph == &model.graph()) break;
  }
  if (complete.empty()) return explainUnresolved(graphs, allNames, found);
  return complete;
}

NodeSet nodesOf(const std::vector<Bound>& bounds) {
  NodeSet nodes;
  for (const Bound& bound : bounds) {
    for (const Hit& hit : bound.hits) nodes.insert(hit.node);
  }
  return nodes;
}

absl::StatusOr<Region> regionWithin(const ResolvedBounds& bounds, const Dependencies& dependencies,
                                    Dependencies::Tie loosest) {
  NodeSet onPath = dependencies.ancestors(nodesOf(bounds.ends), loosest);
  if (!bounds.starts.empty()) {
    const NodeSet after = dependencies.descendants(nodesOf(bounds.starts), Dependencies::Tie::Read);
    absl::erase_if(onPath, [&](const Node* node) { return !after.contains(node); });
  }
  return regionOnPaths(bounds, onPath, dependencies);
}

absl::StatusOr<Region> regionOnPaths(const ResolvedBounds& bounds, const NodeSet& onPath,
                                     const Dependencies& dependencies) {
  Region region;
  for (Node* node : bounds.graph->nodes()) {
    if (onPath.contains(node)) region.members.push_back(node);
  }
  const NodeSet members(region.members.begin(), region.members.end());
  GM_RETURN_IF_ERROR(checkPaths(bounds, onPath, members, dependencies));
  addBorderOf(bounds, onPath, members, region);
  return region;
}

}  // namespace graphmatch
