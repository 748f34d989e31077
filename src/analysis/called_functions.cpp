#include "analysis/called_functions.h"

#include <vector>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

absl::flat_hash_set<const Graph*> functionsCalledFrom(const Graph& start, Operators& operators) {
  absl::flat_hash_set<const Graph*> called;
  std::vector<const Graph*> pending = {&start};
  const auto reach = [&](const Graph* function) {
    if (function && called.insert(function).second) pending.push_back(function);
  };
  while (!pending.empty()) {
    const Graph* next = pending.back();
    pending.pop_back();
    for (const Graph* graph : graphsWithin(*next)) {
      for (const Node* node : graph->nodes()) {
        reach(operators.functionOf(*node));
        for (const std::string_view name : operators.semantics().functionsNamedBy(*node))
          reach(operators.functionNamed(name));
      }
    }
  }
  return called;
}

}  // namespace graphmatch
