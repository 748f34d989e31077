#include "analysis/results.h"

#include "dialect/semantics.h"

namespace graphmatch {

std::vector<Value*> resultsOfGraph(const Graph& graph) {
  std::vector<Value*> results;
  for (const Argument& output : graph.returnNode()->arguments()) {
    if (output.passing == Passing::After || semanticsOf(graph).weightUpdatedBy(output)) continue;
    forEachLeaf(output.term, [&](const Term& leaf) {
      if (leaf.asValue()) results.push_back(leaf.asValue());
    });
  }
  return results;
}

}  // namespace graphmatch
