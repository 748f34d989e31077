#include <algorithm>

#include "backend/stages.h"
#include "base/failure.h"
#include "graphmatch/backend/backend.h"
#include "ir/clone.h"
#include "subgraph/merge.h"

namespace graphmatch {
namespace {

/// Adds a copy of `call` right after it.
Node* repeat(Node& call) {
  Graph& graph = call.graph();
  Cloner cloner(graph);
  for (Value* operand : call.operands()) cloner.map(operand, operand);
  Node* copy = cloner.draft(call);
  graph.insert(copy, call.next());
  if (!call.name().empty()) graph.setName(copy, graph.model().freshName(call.name()));
  for (Value* result : copy->results()) graph.setName(result, graph.model().freshName(result->name()));
  return copy;
}

/// Makes the regions of one graph, each with its own repeatable calls.
class RegionMaker {
 public:
  RegionMaker(const Stages& stages, std::vector<Region>& regions) : regions_(regions) {
    for (const Stage& stage : stages.inOrder) {
      if (!stage.isSupported) continue;
      regions.emplace_back();
      for (Node* call : stage.calls) add(call, regions.size() - 1);
    }
  }

  /// Its readers must have their places. It stays where it is if one of them is in no region.
  void distribute(Node& repeatable) {
    std::vector<Use*> uses;
    for (const Value* result : repeatable.results()) std::ranges::copy(result->uses(), std::back_inserter(uses));
    bool isTaken = std::ranges::any_of(uses, [&](const Use* use) { return !regionOf_.contains(use->user()); });
    absl::flat_hash_map<size_t, Node*> copies;
    for (Use* use : uses) {
      if (!regionOf_.contains(use->user())) continue;
      const size_t region = regionOf_.at(use->user());
      Node*& copy = copies[region];
      if (!copy) {
        copy = isTaken ? repeat(repeatable) : &repeatable;
        isTaken = true;
        add(copy, region);
      }
      if (copy != &repeatable) repeatable.graph().setOperand(*use, copy->result(use->value()->index()));
    }
  }

 private:
  void add(Node* call, size_t region) {
    regionOf_[call] = region;
    regions_[region].members.push_back(call);
  }

  std::vector<Region>& regions_;
  absl::flat_hash_map<const Node*, size_t> regionOf_;
};

}  // namespace

absl::StatusOr<std::vector<Node*>> partition(Model& model, const std::vector<Rule>& supported,
                                             const PartitionOptions& options) {
  GM_RETURN_IF_ERROR(checkOperatorName(options.op));
  return guarded([&] {
    Survey survey(model, supported);
    const auto holdsRegions = [&](const Node& call) { return !call.body() && !survey.runsWhole(call); };
    std::vector<std::pair<const Graph*, Stages>> plans;
    for (const Graph* graph : survey.reachableGraphs(holdsRegions))
      plans.emplace_back(graph, findStages(*graph, survey, options.minNodes));

    std::vector<Region> regions;
    for (const auto& [graph, stages] : plans) {
      RegionMaker maker(stages, regions);
      for (Node* call = graph->lastNode(); call; call = call->previous()) {
        if (stages.repeatable.contains(call)) maker.distribute(*call);
      }
    }
    // The survey does not know the copies that have just been made.
    ModelFacts facts(model);
    return merge({.regions = std::move(regions), .op = options.op, .rule = "partition"}, facts);
  });
}

}  // namespace graphmatch
