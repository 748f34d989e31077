#include "subgraph/selection.h"

#include <absl/container/flat_hash_set.h>

#include "analysis/results.h"
#include "base/log.h"
#include "base/status.h"
#include "subgraph/border.h"
#include "subgraph/bound_names.h"

namespace graphmatch {
namespace {

/// The tensors that `bounds` name, each once. Where layers rewrite one in place under one name, it is its last state.
std::vector<Value*> tensorsOf(const std::vector<Bound>& bounds) {
  std::vector<Value*> tensors;
  absl::flat_hash_set<const Value*> listed;
  for (const Bound& bound : bounds) {
    const bool isGlob = bound.name.find_first_of("*?") != std::string_view::npos;
    for (const Bound::Hit& hit : std::span(bound.hits).last(isGlob ? bound.hits.size() : 1)) {
      for (Value* value : hit.value ? std::vector{hit.value} : presentResults(*hit.node)) {
        const bool isNew = listed.insert(value).second;
        if (isNew) tensors.push_back(value);
      }
    }
  }
  return tensors;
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
  selection.cuts = tensorsOf(selection.bounds.starts);
  selection.bounds.starts.clear();
  return selection;
}

}  // namespace graphmatch
