#include "subgraph/bound_names.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "ir/names.h"

namespace graphmatch {
namespace {

std::string_view beforeWildcards(std::string_view name) { return name.substr(0, name.find_first_of("*?")); }

/// Calls `visit` on each name that a call or a placeholder has, with what it stands for. A weight also goes by its key.
template <typename Visit>
void forEachNameOf(Node& node, const Visit& visit) {
  const auto offer = [&](std::string_view name, Value* value) {
    if (!name.empty()) visit(name, Bound::Hit{&node, value});
  };
  if (node.isCall()) offer(node.name(), nullptr);
  for (Value* result : node.results()) {
    offer(result->name(), result);
    if (!node.isCall() && result->stored().key != result->name()) offer(result->stored().key, result);
  }
}

template <typename Visit>
void forEachInputAndCall(const Graph& graph, const Visit& visit) {
  for (const Value* input : graph.inputs()) visit(*input->producer());
  for (Node* call : graph.nodes()) visit(*call);
}

/// What one name fits in one graph.
struct NameFits {
  std::vector<Bound::Hit> nodes;
  std::vector<Bound::Hit> tensors;
  std::vector<Bound::Hit> asGlob;
};

Bound bestOf(std::string_view name, const NameFits& fits) {
  Bound bound{.name = name, .hits = fits.nodes.empty() ? fits.tensors : fits.nodes};
  // A name with several hits, such as a blob that layers rewrite in place, is treated like a glob.
  bound.isSeveral = bound.hits.size() != 1;
  if (bound.hits.empty()) bound.hits = fits.asGlob;
  std::ranges::stable_sort(bound.hits, precedes, &Bound::Hit::node);
  return bound;
}

}  // namespace

BoundNames::BoundNames(const Model& model, std::span<const std::string_view> wanted)
    : model_(model), nodesRead_(model.nodeIdLimit()) {
  if (wanted.empty()) return;
  for (const std::string_view name : wanted) {
    const std::string_view prefix = beforeWildcards(name);
    candidates_.try_emplace(prefix);
    if (prefix != name) prefixLengths_.insert(prefix.size());
    const auto port = model.info().portNames.find(name);
    if (port != model.info().portNames.end()) candidates_.try_emplace(port->second);
  }
  for (const Graph* graph : model.graphs(false)) {
    graphPositions_.emplace(graph, graphPositions_.size());
    forEachInputAndCall(*graph, [&](Node& node) { add(node); });
  }
}

void BoundNames::add(Node& node) {
  forEachNameOf(node, [&](std::string_view name, const Bound::Hit& hit) {
    const auto addUnder = [&](std::string_view key) {
      if (const auto found = candidates_.find(key); found != candidates_.end()) found->second.push_back({name, hit});
    };
    addUnder(name);
    for (const size_t length : prefixLengths_) {
      if (length < name.size()) addUnder(name.substr(0, length));
    }
  });
}

void BoundNames::addNewNodes() {
  for (; nodesRead_ < model_.nodeIdLimit(); ++nodesRead_) {
    Node& node = *model_.nodeWithId(nodesRead_);
    if (isSearched(node)) add(node);
  }
}

/// Whether `node` is still part of the model, outside the bodies of merged operators.
bool BoundNames::isSearched(const Node& node) const {
  if (!node.attached() || !graphPositions_.contains(&node.graph())) return false;
  return !node.graph().owner() || isSearched(*node.graph().owner());
}

BoundNames::BoundByGraph BoundNames::lookUp(std::string_view name) const {
  const std::string_view inMainGraph = nameMeantBy(name, model_.graph());
  const std::string_view prefix = beforeWildcards(name);
  absl::flat_hash_map<Graph*, NameFits> fitsByGraph;
  const auto addExact = [&](const Bound::Hit& hit) {
    NameFits& fits = fitsByGraph[&hit.node->graph()];
    (hit.value ? fits.tensors : fits.nodes).push_back(hit);
  };
  const auto isInMainGraph = [&](const Bound::Hit& hit) { return &hit.node->graph() == &model_.graph(); };

  // A signature may have its own name for a value of the main graph.
  const bool isOfSignature = inMainGraph != name;
  for (const auto& [candidate, hit] : candidates_.at(prefix)) {
    if (!isSearched(*hit.node) || (isOfSignature && isInMainGraph(hit))) continue;
    if (candidate == name) {
      addExact(hit);
    } else if (prefix != name && globMatches(name, candidate)) {
      fitsByGraph[&hit.node->graph()].asGlob.push_back(hit);
    }
  }
  if (isOfSignature) {
    for (const auto& [candidate, hit] : candidates_.at(inMainGraph)) {
      if (candidate == inMainGraph && isSearched(*hit.node) && isInMainGraph(hit)) addExact(hit);
    }
  }

  BoundByGraph bounds;
  for (const auto& [graph, fits] : fitsByGraph) bounds.emplace(graph, bestOf(name, fits));
  return bounds;
}

absl::Status BoundNames::explainAbsence(std::string_view name) const {
  std::vector<std::string_view> known;
  for (const Graph* graph : model_.graphs(false)) {
    forEachInputAndCall(*graph, [&](Node& node) {
      forEachNameOf(node, [&](std::string_view other, const Bound::Hit& /*hit*/) { known.push_back(other); });
    });
  }
  return invalid("no node or tensor is called ", quote(name), didYouMean(name, known));
}

absl::StatusOr<std::vector<ResolvedBounds>> BoundNames::resolve(std::span<const std::string> starts,
                                                                std::span<const std::string> ends) {
  addNewNodes();
  absl::flat_hash_map<Graph*, ResolvedBounds> byGraph;
  for (const std::string& name : starts) {
    const BoundByGraph found = lookUp(name);
    if (found.empty()) return explainAbsence(name);
    for (const auto& [graph, bound] : found) byGraph[graph].starts.push_back(bound);
  }
  for (const std::string& name : ends) {
    const BoundByGraph found = lookUp(name);
    if (found.empty()) return explainAbsence(name);
    for (const auto& [graph, bound] : found) byGraph[graph].ends.push_back(bound);
  }

  std::vector<ResolvedBounds> complete;
  for (auto& [graph, bounds] : byGraph) {
    bounds.graph = graph;
    const bool hasAll = bounds.starts.size() == starts.size() && bounds.ends.size() == ends.size();
    if (hasAll) complete.push_back(std::move(bounds));
  }
  if (complete.empty()) return invalid("the starts and the ends are not all in one graph");
  std::ranges::sort(complete, {}, [&](const ResolvedBounds& bounds) { return graphPositions_.at(bounds.graph); });
  if (complete[0].graph == &model_.graph()) complete.resize(1);
  return complete;
}

absl::StatusOr<std::vector<ResolvedBounds>> resolveBounds(const Model& model, std::span<const std::string> starts,
                                                          std::span<const std::string> ends) {
  std::vector<std::string_view> wanted(starts.begin(), starts.end());
  wanted.insert(wanted.end(), ends.begin(), ends.end());
  return BoundNames(model, wanted).resolve(starts, ends);
}

}  // namespace graphmatch
