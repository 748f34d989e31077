#include "subgraph/selection.h"

#include <algorithm>

#include "analysis/results.h"
#include "base/log.h"
#include "base/status.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

/// Where layers rewrite a tensor in place under one name, that means its last state.
void addTensorsOf(const Bound& bound, std::vector<Value*>& tensors) {
  const bool isGlob = bound.name.find_first_of("*?") != std::string_view::npos;
  for (const Bound::Hit& hit : std::span(bound.hits).last(isGlob ? bound.hits.size() : 1)) {
    for (Value* value : hit.value ? std::vector{hit.value} : presentResults(*hit.node)) {
      if (std::ranges::count(tensors, value) == 0) tensors.push_back(value);
    }
  }
}

Bound outputsOf(const Graph& graph) {
  Bound outputs{.name = "the outputs", .isSeveral = true};
  for (Value* output : resultsOfGraph(graph)) outputs.hits.push_back({output->producer(), output});
  return outputs;
}

absl::StatusOr<Selection> selectModule(const Model& model, const Cut& cut) {
  if (!cut.inputs.empty() || !cut.bounds.starts.empty() || !cut.bounds.ends.empty())
    return invalid("a module is a region by itself, and takes no starts, ends or inputs");
  GM_ASSIGN_OR_RETURN(std::vector<Region> calls, findModuleRegions(model, cut.module));
  if (const Scope* scope = calls[0].members.back()->origin().scope; scope && calls.size() > 1)
    logAt(LogLevel::Debug, "of ", calls.size(), " calls, the first is taken, which ends in ", printable(scope->path));
  return Selection{.bounds = {&calls[0].members[0]->graph()}, .region = std::move(calls[0])};
}

}  // namespace

absl::StatusOr<Selection> select(const Model& model, const Cut& cut) {
  if (!cut.module.empty()) return selectModule(model, cut);
  if (!cut.inputs.empty() && !cut.bounds.starts.empty()) return invalid("a region has starts or inputs, not both");
  const Bounds& bounds = cut.bounds;
  const std::vector<std::string>& firsts = cut.inputs.empty() ? bounds.starts : cut.inputs;
  if (firsts.empty() && bounds.ends.empty()) return invalid("a region needs an end");
  GM_ASSIGN_OR_RETURN(std::vector<ResolvedBounds> places, resolveBounds(model, firsts, bounds.ends));
  if (places.size() > 1 && places[0].graph->owner())
    return invalid(places.size(), " nested graphs have these names; add one that only the wanted graph has");
  Selection selection{std::move(places[0])};
  if (bounds.ends.empty()) selection.bounds.ends = {outputsOf(*selection.bounds.graph)};
  if (cut.inputs.empty()) return selection;
  for (const Bound& input : std::exchange(selection.bounds.starts, {})) addTensorsOf(input, selection.cuts);
  return selection;
}

}  // namespace graphmatch
