#include "backend/survey.h"

#include <algorithm>

#include "base/failure.h"
#include "match/misspellings.h"

namespace graphmatch {

Survey::Survey(const Model& model, const std::vector<Rule>& supported)
    : operators_(model), support_(supported, operators_) {
  warnOfMisspellings(supported, operators_);
}

GraphFacts& Survey::factsOf(const Graph& graph) { return facts_.try_emplace(&graph, graph, operators_).first->second; }

const Coverage& Survey::coverageOf(const Graph& graph) {
  if (!coverages_.contains(&graph)) coverages_.emplace(&graph, orFail(support_.coverageOf(graph, factsOf(graph))));
  return coverages_.at(&graph);
}

std::vector<const Graph*> Survey::graphsBehind(const Node& call) {
  const Graph* function = operators_.functionOf(call);
  const bool isDefinedByGraph = call.body() || (function && function->name() == call.op());
  if (isDefinedByGraph && coverageOf(call.graph()).has(&call)) return {};
  std::vector<const Graph*> graphs = {function};
  if (call.hasSubgraphs()) std::ranges::copy(call.subgraphs(), std::back_inserter(graphs));
  for (const std::string_view name : operators_.semantics().functionsNamedBy(call))
    graphs.push_back(operators_.functionNamed(name));
  std::erase(graphs, nullptr);
  return graphs;
}

bool Survey::runsWhole(const Node& call, int depth) {
  if (depth > limits::kGraphNesting || !coverageOf(call.graph()).has(&call)) return false;
  return std::ranges::all_of(graphsBehind(call), [&](const Graph* graph) {
    // A function that leads back to itself finds this first answer.
    const auto [known, isNew] = isWhole_.emplace(graph, false);
    if (!isNew) return known->second;
    const bool isWhole =
        std::ranges::all_of(graph->nodes(), [&](const Node* inner) { return runsWhole(*inner, depth + 1); });
    isWhole_[graph] = isWhole;
    return isWhole;
  });
}

std::vector<const Graph*> Survey::reachableGraphs(absl::FunctionRef<bool(const Node&)> enters) {
  const Model& model = operators_.model();
  std::vector<const Graph*> graphs = {&model.graph()};
  if (operators_.semantics().hasEntryPoints(model.info()))
    std::ranges::copy(model.functions(), std::back_inserter(graphs));
  absl::flat_hash_set<const Graph*> seen(graphs.begin(), graphs.end());
  for (size_t i = 0; i < graphs.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (const Node* call : graphs[i]->nodes()) {
      for (const Graph* behind : graphsBehind(*call)) {
        if (enters(*call) && seen.insert(behind).second) graphs.push_back(behind);
      }
    }
  }
  return graphs;
}

}  // namespace graphmatch
