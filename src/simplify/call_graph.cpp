#include "simplify/call_graph.h"

#include <algorithm>
#include <numeric>

#include "analysis/cycles.h"

namespace graphmatch {

CallGraph::CallGraph(std::span<const Graph* const> roots, Operators& operators) {
  for (const Graph* root : roots) indexOf(*root);
  Successors successors;
  while (successors.size() < vertices_.size()) successors.push_back(read(successors.size(), operators));

  const std::vector<size_t> components = componentsOf(successors);
  std::vector<size_t> calleesFirst(vertices_.size());
  std::iota(calleesFirst.begin(), calleesFirst.end(), 0);
  std::ranges::sort(calleesFirst, {}, [&](size_t index) { return components[index]; });
  for (size_t index = 0; index < vertices_.size(); ++index) {
    const auto leadsBack = [&](size_t next) { return components[next] == components[index]; };
    vertices_[index].isRecursive = std::ranges::any_of(successors[index], leadsBack);
  }
  for (const size_t index : calleesFirst) {
    Vertex& caller = vertices_[index];
    for (const size_t calleeIndex : caller.callees) {
      const Vertex& callee = vertices_[calleeIndex];
      if (!callee.isRecursive) caller.copiedNodes += static_cast<double>(callee.ownNodes) + callee.copiedNodes;
    }
  }
}

bool CallGraph::isRecursive(const Graph& function) const {
  const auto found = indices_.find(&function);
  return found == indices_.end() || vertices_[found->second].isRecursive;
}

/// Adds a vertex for `graph` if it has none.
size_t CallGraph::indexOf(const Graph& graph) {
  const auto [entry, isNew] = indices_.emplace(&graph, vertices_.size());
  if (isNew) vertices_.push_back({&graph});
  return entry->second;
}

/// Fills in the nodes and the callees of `vertex`. Returns those callees and all other functions that it names.
std::vector<size_t> CallGraph::read(size_t vertex, Operators& operators) {
  std::vector<size_t> reached;
  for (const Graph* graph : graphsWithin(*vertices_[vertex].graph)) {
    vertices_[vertex].ownNodes += graph->size();
    for (const Node* node : graph->nodes()) {
      if (const Graph* callee = operators.functionOf(*node)) {
        reached.push_back(indexOf(*callee));
        vertices_[vertex].callees.push_back(reached.back());
      }
      for (const std::string_view name : operators.semantics().functionsNamedBy(*node)) {
        if (const Graph* named = operators.functionNamed(name)) reached.push_back(indexOf(*named));
      }
    }
  }
  return reached;
}

}  // namespace graphmatch
