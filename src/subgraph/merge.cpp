#include "subgraph/merge.h"

#include <algorithm>

#include "base/status.h"
#include "rewrite/outline.h"
#include "subgraph/border.h"
#include "subgraph/channels_last.h"
#include "subgraph/schedule.h"

namespace graphmatch {
namespace {

size_t depthOf(const Graph& graph) { return graph.owner() ? depthOf(graph.owner()->graph()) + 1 : 0; }

bool isPartOf(const Model& model, const Graph& graph) {
  const Node* owner = graph.owner();
  if (!owner) return &graph == &model.graph() || std::ranges::count(model.functions(), &graph) > 0;
  return owner->attached() && std::ranges::count(owner->subgraphs(), &graph) > 0 && isPartOf(model, owner->graph());
}

/// Everything that can fail happens in `plan`. It finds an order in which each region is one run, and a run can always
/// be spliced.
class Merger {
 public:
  Merger(MergeRequest request, ModelFacts& facts)
      : request_(std::move(request)), facts_(facts), calls_(request_.regions.size()) {}

  absl::Status plan() {
    GM_RETURN_IF_ERROR(checkMembers());
    for (Region& region : request_.regions) completeBorder(region);
    GM_RETURN_IF_ERROR(checkDepths());
    groupByGraph();
    for (GraphPlan& graphPlan : plans_) GM_RETURN_IF_ERROR(plan(graphPlan));
    return absl::OkStatus();
  }

  /// Inner graphs go first, since a body is a copy.
  std::vector<Node*> commit() {
    std::for_each(plans_.rbegin(), plans_.rend(), [&](GraphPlan& graphPlan) { commit(graphPlan); });
    return calls_;
  }

 private:
  struct GraphPlan {
    Graph* graph;
    std::vector<Region*> regions;
    Reordering reordering;
  };

  absl::Status checkMembers() {
    for (const Region& region : request_.regions) {
      if (region.members.empty()) return invalid("a region has no members");
      const Graph* graph = &region.members[0]->graph();
      const auto isHere = [&](const Node* node) { return node->attached() && &node->graph() == graph; };
      for (const Node* member : region.members) {
        if (!member->isCall() || !isHere(member))
          return invalid(quote(member->label()), " is no call of the region's graph");
        if (!members_.insert(member).second) return invalid(quote(member->label()), " is in two regions");
      }
      for (const Value* input : region.inputs) {
        if (!isHere(input->producer())) return invalid(quote(input->name()), " is no value of the region's graph");
      }
    }
    return absl::OkStatus();
  }

  /// A region in a nested graph may lie within another.
  absl::Status checkDepths() const {
    for (const Region& region : request_.regions) GM_RETURN_IF_ERROR(checkDepth(region.members, members_));
    return absl::OkStatus();
  }

  /// Outer graphs come first.
  void groupByGraph() {
    absl::flat_hash_map<const Graph*, size_t> positions;
    for (Region& region : request_.regions) {
      Graph* graph = &region.members[0]->graph();
      const auto [position, isNew] = positions.emplace(graph, plans_.size());
      if (isNew) plans_.push_back({graph});
      plans_[position->second].regions.push_back(&region);
    }
    std::ranges::stable_sort(plans_, {}, [](const GraphPlan& plan) { return depthOf(*plan.graph); });
  }

  absl::Status plan(GraphPlan& plan) {
    if (!isPartOf(facts_.operators().model(), *plan.graph))
      return invalid("a region is in a graph that is not part of the model");
    GraphFacts& facts = facts_.of(*plan.graph);
    const Semantics& semantics = facts.operators().semantics();
    for (const Region* region : plan.regions)
      GM_RETURN_IF_ERROR(semantics.checkRegion({region->members, region->inputs, region->outputs}, facts));
    GM_ASSIGN_OR_RETURN(plan.reordering, planReordering(plan.regions, facts));
    if (request_.layout != Layout::Nhwc) return absl::OkStatus();
    for (const Region* region : plan.regions) {
      GM_ASSIGN_OR_RETURN(images_[region], findImages(*region, request_.types, facts));
    }
    return absl::OkStatus();
  }

  void commit(GraphPlan& plan) {
    Graph& graph = *plan.graph;
    GraphFacts& facts = facts_.of(graph);
    reorder(graph, plan.reordering);
    std::sort(plan.regions.begin(), plan.regions.end(),
              [](const Region* a, const Region* b) { return precedes(a->members[0], b->members[0]); });
    std::vector<std::string_view> names;
    for (const Region* region : plan.regions) {
      names.push_back(inheritedName(region->members));
      for (Value* output : region->outputs) {
        if (request_.types.contains(output)) graph.setType(output, request_.types.at(output));
      }
    }
    // Backwards, so that no region's inputs are replaced before its turn.
    std::for_each(plan.regions.rbegin(), plan.regions.rend(), [&](Region* region) {
      if (images_.contains(region)) transposeBorder(*region, images_.at(region), request_.rule, facts);
    });
    for (size_t i = 0; i < names.size(); ++i)
      calls_[plan.regions[i] - request_.regions.data()] = splice(*plan.regions[i], names[i], facts);
  }

  Node* splice(const Region& region, std::string_view name, GraphFacts& facts) {
    const std::string_view rule = region.pattern.empty() ? request_.rule : region.pattern;
    Outline outline{region.members, region.inputs, region.outputs, request_.op, name, rule, region.parameters};
    for (Value*& input : outline.inputs) {
      if (replacements_.contains(input)) input = replacements_.at(input);
    }
    Splice merging = draftOutline(outline);
    Node* call = merging.drafts[0];
    GM_CHECK(applySplice(std::move(merging), facts).ok());
    for (Value* result : call->results()) replacements_[region.outputs[result->index()]] = result;
    return call;
  }

  MergeRequest request_;
  ModelFacts& facts_;
  NodeSet members_;
  std::vector<Node*> calls_;
  std::vector<GraphPlan> plans_;
  absl::flat_hash_map<const Region*, absl::flat_hash_set<const Value*>> images_;
  absl::flat_hash_map<const Value*, Value*> replacements_;
};

}  // namespace

absl::StatusOr<std::vector<Node*>> merge(MergeRequest request, ModelFacts& facts) {
  if (facts.operators().traits().isChannelsLast) request.layout = Layout::Nchw;
  Merger merger(std::move(request), facts);
  GM_RETURN_IF_ERROR(merger.plan());
  return merger.commit();
}

absl::StatusOr<size_t> dropBodies(Model& model) {
  const DialectTraits& traits = semanticsOf(model.graph()).traits();
  if (traits.namesEveryArgument)
    return invalid("a merged operator of ", traits.framework, " needs its body, from which its schema is made");
  size_t count = 0;
  for (Graph* graph : model.graphs(false)) {
    for (Node* node : graph->nodes()) {
      if (!node->body() || node->rule().empty() || !node->source().empty()) continue;
      std::vector<Argument> arguments(node->arguments().begin(), node->arguments().end());
      std::erase_if(arguments, [](const Argument& argument) { return argument.passing == Passing::Body; });
      graph->setArguments(node, arguments);
      ++count;
    }
  }
  return count;
}

absl::StatusOr<std::vector<Node*>> mergeRegions(const std::vector<Region>& regions, std::string_view op,
                                                Layout layout) {
  GM_RETURN_IF_ERROR(checkOperatorName(op));
  if (regions.empty()) return std::vector<Node*>();
  if (regions[0].members.empty()) return invalid("a region has no members");
  ModelFacts facts(regions[0].members[0]->graph().model());
  return merge({.regions = regions, .op = op, .rule = "merge", .layout = layout}, facts);
}

}  // namespace graphmatch
