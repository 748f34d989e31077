#include "frameworks/torch/write/graph_names.h"

#include <algorithm>

#include "ir/lookup.h"

namespace graphmatch::pt2 {
namespace {

/// Like `legalName`, but it keeps the names that PyTorch itself wrote in `graph`, such as an input called `input`.
ValueNames::Legalise legaliserFor(const Graph& graph) {
  ViewSet tolerated;
  forEachValue(graph, [&](const Value& value) {
    if (!value.edited() && !isLegalName(value.name())) tolerated.insert(value.name());
  });

  return [tolerated = std::move(tolerated)](std::string_view name) {
    return tolerated.contains(name) ? std::string(name) : legalName(name);
  };
}

}  // namespace

GraphNames::GraphNames(const Graph& graph) : values_(graph, taken_, legaliserFor(graph)) {
  if (!graph.edited()) return;
  ViewMap<const Graph*> earlier;
  for (const Node* node : graph.nodes()) {
    nameNode(*node);
    if (node->body()) continue;
    for (const Graph* nested : node->subgraphs()) nameNested(*nested, earlier);
  }
}

void GraphNames::nameNode(const Node& node) {
  if (node.name().empty()) return;
  if (node.resultForm() == ResultForm::Single && node.result()->type().kind != Type::Kind::None) {
    if (node.name() != of(node.result())) renamedNodes_[&node] = of(node.result());
  } else if (!isLegalName(node.name()) || !taken_.reserve(node.name())) {
    renamedNodes_[&node] = taken_.claim(legalName(node.name()));
  }
}

void GraphNames::nameNested(const Graph& nested, ViewMap<const Graph*>& earlier) {
  // Graphs of one name become one module. That is right only as long as they are what the file had.
  const auto [first, isFirst] = earlier.try_emplace(nested.name(), &nested);
  if (!isFirst && !first->second->edited() && !nested.edited() && !renamedGraphs_.contains(first->second)) return;
  std::string name = taken_.claim(nested.name().empty() ? "subgraph" : legalName(nested.name()));
  if (name != nested.name()) renamedGraphs_[&nested] = std::move(name);
}

std::string_view GraphNames::of(const Graph* nested) const {
  const auto found = renamedGraphs_.find(nested);
  return found == renamedGraphs_.end() ? nested->name() : found->second;
}

std::string_view GraphNames::of(const Node* node) const {
  const auto found = renamedNodes_.find(node);
  return found == renamedNodes_.end() ? node->name() : found->second;
}

bool GraphNames::keepsNames(const Node& node) const {
  if (renamedNodes_.contains(&node)) return false;
  if (!values_.anyRenamed()) return true;
  const auto isKept = [&](const Value* value) { return value->name().empty() || of(value) == value->name(); };
  return std::all_of(node.operands().begin(), node.operands().end(), isKept) &&
         std::all_of(node.results().begin(), node.results().end(), isKept);
}

}  // namespace graphmatch::pt2
