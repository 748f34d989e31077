#include "graphmatch/ir/node.h"

namespace graphmatch {

std::string_view Node::label() const {
  if (!name_.empty()) return name_;
  return resultCount_ > 0 && !result()->name().empty() ? result()->name() : op();
}

const Term* Node::argument(std::string_view name) const {
  const auto isHidden = [](const Argument& argument) {
    return argument.passing == Passing::Captured || argument.passing == Passing::After;
  };
  for (const Argument& candidate : arguments()) {
    if (candidate.name == name && !isHidden(candidate)) return &candidate.term;
  }
  return nullptr;
}

std::vector<Graph*> Node::subgraphs() const {
  std::vector<Graph*> graphs;
  if (!hasSubgraphs_) return graphs;
  for (const Argument& candidate : arguments()) {
    forEachLeaf(candidate.term, [&](const Term& leaf) {
      if (leaf.asGraph()) graphs.push_back(leaf.asGraph());
    });
  }
  return graphs;
}

Graph* Node::body() const {
  if (!hasSubgraphs_) return nullptr;
  for (const Argument& candidate : arguments()) {
    if (candidate.passing == Passing::Body) return candidate.term.asGraph();
  }
  return nullptr;
}

}  // namespace graphmatch
