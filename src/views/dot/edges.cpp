#include "views/dot/edges.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "ir/waiting.h"

namespace graphmatch::dot {
namespace {

/// Graphviz puts a hidden node wherever an edge crosses a rank, and its time grows faster than their number.
constexpr size_t kMostRanksCrossed = 900;

/// Nobody can follow a denser web.
constexpr size_t kMostEdgesPerBox = 3;
constexpr size_t kEdgesAlwaysAllowed = 32;

const Part* firstBoxOf(const Part* part) {
  while (!part->hasBox()) part = &part->children.front();
  return part;
}

class EdgeFinder {
 public:
  EdgeFinder(const Part& root, Operators& operators) : operators_(operators), boxes_(operators.model().nodeIdLimit()) {
    noteBoxes(root);
  }

  std::vector<Edge> find() && {
    for (const Graph* graph : operators_.model().graphs()) {
      for (const Node* call : graph->nodes()) {
        if (const Part* box = boxes_[call->id()]) addEdgesOf(*call, *box);
      }
      for (const auto& [output, box] : outputs_[graph]) add(Edge::Kind::Data, *output, *box);
    }
    return std::move(edges_);
  }

 private:
  void noteBoxes(const Part& part) {
    if (!part.isOpen) return forEachPart(part, [&](const Part& member) { noteBox(member, part); });
    noteBox(part, part);
    for (const Part& child : part.children) noteBoxes(child);
  }

  void noteBox(const Part& part, const Part& box) {
    if (part.kind == Part::Kind::Graph) {
      graphs_.emplace(part.graph, &box);
    } else if (part.kind == Part::Kind::Output) {
      outputs_[&part.node->graph()].emplace_back(part.node->operands()[part.outputIndex], &box);
    } else if (part.node) {
      boxes_[part.node->id()] = &box;
    }
  }

  void addEdgesOf(const Node& call, const Part& box) {
    for (const Value* operand : readOperandsOf(call)) add(Edge::Kind::Data, *operand, box);
    for (const Value* awaited : awaitedBy(call)) add(Edge::Kind::Wait, *awaited, box);
    for (const Graph* graph : call.subgraphs()) link(box, *graph);
    const Graph* function = operators_.functionOf(call);
    if (function && function != &call.graph()) link(box, *function);
  }

  void add(Edge::Kind kind, const Value& value, const Part& to) {
    const Part* from = boxes_[value.producer()->id()];
    if (!from || from == &to) return;
    const bool isShared = from->isGroup() || to.isGroup();
    const auto [entry, isNew] = positions_.try_emplace({kind, from, &to, isShared ? nullptr : &value}, edges_.size());
    if (isNew) edges_.push_back({.kind = kind, .from = from, .to = &to});
    const bool isNewValue = carried_.emplace(entry->second, &value).second;
    if (kind == Edge::Kind::Data && isNewValue) edges_[entry->second].values.push_back(&value);
  }

  void link(const Part& from, const Graph& graph) {
    const auto found = graphs_.find(&graph);
    if (found == graphs_.end()) return;
    const Part& target = *found->second;
    if (&target == &from || !linked_.insert(&target).second) return;
    const Part* frame = target.isOpen ? &target : nullptr;
    edges_.push_back({.kind = Edge::Kind::Runs, .from = &from, .to = firstBoxOf(&target), .frame = frame});
  }

  using EdgeKey = std::tuple<Edge::Kind, const Part*, const Part*, const Value*>;

  Operators& operators_;
  std::vector<const Part*> boxes_;                         // By node id.
  absl::flat_hash_map<const Graph*, const Part*> graphs_;  // Its own part if that is open, or else its box.
  absl::flat_hash_map<const Graph*, std::vector<std::pair<const Value*, const Part*>>> outputs_;
  std::vector<Edge> edges_;
  absl::flat_hash_map<EdgeKey, size_t> positions_;
  absl::flat_hash_set<std::pair<size_t, const Value*>> carried_;
  absl::flat_hash_set<const Part*> linked_;
};

using Ranks = absl::flat_hash_map<const Part*, int64_t>;

/// Close to the rows in which Graphviz will put the boxes. One pass will do, since `edges` are in running order.
Ranks estimateRanks(const std::vector<Edge>& edges) {
  Ranks ranks;
  for (const Edge& edge : edges) {
    const int64_t below = ranks[edge.from] + 1;
    int64_t& rank = ranks[edge.to];
    rank = std::max(rank, below);
  }
  // A box that nothing leads to sinks to just above its first reader.
  for (const Edge& edge : edges) {
    if (ranks.at(edge.from) == 0) ranks.at(edge.from) = ranks.at(edge.to) - 1;
  }
  return ranks;
}

void hideLongest(std::vector<Edge>& edges) {
  const Ranks ranks = estimateRanks(edges);
  std::multimap<size_t, Edge*> byLength;
  for (Edge& edge : edges) {
    const size_t length = std::abs(ranks.at(edge.to) - ranks.at(edge.from));
    byLength.emplace(std::max<size_t>(length, 1), &edge);
  }
  const size_t mostEdges = std::max(kEdgesAlwaysAllowed, kMostEdgesPerBox * ranks.size());
  size_t count = 0;
  size_t crossed = 0;
  for (const auto& [length, edge] : byLength) {
    ++count;
    crossed += length;
    edge->isDrawn = count <= mostEdges && crossed <= kMostRanksCrossed;
  }
}

}  // namespace

std::vector<Edge> edgesOf(const Part& root, Operators& operators, Detail detail) {
  std::vector<Edge> edges = EdgeFinder(root, operators).find();
  if (detail == Detail::Readable) hideLongest(edges);
  return edges;
}

}  // namespace graphmatch::dot
