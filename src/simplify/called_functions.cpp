#include "simplify/called_functions.h"

#include <vector>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

absl::flat_hash_set<const Graph*> functionsCalledFrom(const Graph& start, Operators& operators) {
  absl::flat_hash_set<const Graph*> called;
  for (std::vector<const Graph*> pending = {&start}; !pending.empty();) {
    const Graph* next = pending.back();
    pending.pop_back();
    for (const Graph* graph : graphsWithin(*next)) {
      for (const Node* node : graph->nodes()) {
        const Graph* function = operators.functionOf(*node);
        if (function && called.insert(function).second) pending.push_back(function);
      }
    }
  }
  return called;
}

}  // namespace graphmatch
