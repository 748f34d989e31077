#include "backend/survey.h"

#include <algorithm>

#include "base/failure.h"
#include "match/misspellings.h"

namespace graphmatch {

namespace {

// Each pattern is tried at each call of its operator. Plain names cost nothing.
constexpr size_t kMostPatterns = 2'000;

}  // namespace

Survey::Survey(const Model& model, const std::vector<Rule>& supported)
    : facts_(model), support_(supported, operators()) {
  const size_t patterns = support_.patterns().size();
  if (patterns > kMostPatterns)
    failWith(
        overLimit("the list of supported operators has ", patterns, " patterns, and may have at most ", kMostPatterns));
  warnOfMisspellings(supported, operators());
}

const Coverage& Survey::coverageOf(const Graph& graph) {
  if (!coverages_.contains(&graph)) coverages_.emplace(&graph, orFail(support_.coverageOf(graph, factsOf(graph))));
  return coverages_.at(&graph);
}

std::vector<const Graph*> Survey::graphsBehind(const Node& call) {
  const Graph* function = operators().functionOf(call);
  const bool isDefinedByGraph = call.body() || (function && function->name() == call.op());
  if (isDefinedByGraph && coverageOf(call.graph()).has(&call)) return {};
  std::vector<const Graph*> graphs = {function};
  if (call.hasSubgraphs()) std::ranges::copy(call.subgraphs(), std::back_inserter(graphs));
  for (const std::string_view name : operators().semantics().functionsNamedBy(call))
    graphs.push_back(operators().functionNamed(name));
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
  const Model& model = operators().model();
  std::vector<const Graph*> graphs = {&model.graph()};
  if (operators().semantics().hasEntryPoints(model.info()))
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
