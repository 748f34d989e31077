#include <algorithm>

#include "analysis/results.h"
#include "backend/part_checks.h"
#include "base/failure.h"
#include "base/log.h"
#include "graphmatch/backend/backend.h"
#include "graphmatch/run/run.h"
#include "ir/lookup.h"
#include "ir/names.h"
#include "subgraph/border.h"
#include "subgraph/extraction.h"

namespace graphmatch {

struct Parts::Plan {
  std::unique_ptr<Model> whole;
  std::vector<Region> regions;  ///< Of `whole`. A repeatable call may be in several.
};

namespace {

using ValueSet = absl::flat_hash_set<const Value*>;

void makeNamesUnique(Graph& graph) {
  const ValueNames names(graph);
  forEachValue(graph, [&](Value& value) {
    if (!value.isWeight() && names[&value] != value.name()) graph.setName(&value, names[&value]);
  });
}

std::vector<std::string> namesOf(const std::vector<Value*>& values) {
  std::vector<std::string> names(values.size());
  std::ranges::transform(values, names.begin(), [](const Value* value) { return std::string(value->name()); });
  return names;
}

/// What the caller gets comes first, and then the new contents of the inputs that the model writes to.
std::vector<Value*> resultsInCallersOrder(const Graph& graph) {
  std::vector<Value*> results = resultsOfGraph(graph);
  std::ptrdiff_t updates = 0;
  for (const Argument& output : graph.returnNode()->arguments()) {
    if (isReturnedToCaller(output, graph) || output.passing == Passing::After) break;
    if (output.term.asValue() && !semanticsOf(graph).weightUpdatedBy(output)) ++updates;
  }
  std::rotate(results.begin(), results.begin() + std::min(updates, std::ssize(results)), results.end());
  return results;
}

Selection selectionOf(Graph& graph, Region region) {
  return {.bounds = {&graph}, .region = std::move(region), .isPart = true};
}

/// The results of the model that no stage computes go out with the last one. This adds the repeatable calls among them
/// to that stage, and returns the weights among them.
std::vector<Value*> takeOnConstantResults(const Graph& graph, Stages& stages) {
  if (stages.inOrder.empty()) stages.inOrder.push_back({.isSupported = true});
  std::vector<Value*> weights;
  NodeSet seen;
  for (Value* result : resultsOfGraph(graph)) {
    const bool isNew = seen.insert(result->producer()).second;
    if (isNew && result->isWeight()) weights.push_back(result);
    if (isNew && stages.repeatable.contains(result->producer()))
      stages.inOrder.back().calls.push_back(result->producer());
  }
  return weights;
}

/// The members of `stage`, and as outputs those of their results that are `needed`.
Region regionOf(const Stage& stage, const Stages& stages, const ValueSet& needed) {
  Region region{stages.membersOf(stage)};
  std::ranges::sort(region.members, precedes);
  region.members.erase(std::unique(region.members.begin(), region.members.end()), region.members.end());
  for (const Node* call : stage.calls) {
    for (Value* result : call->results()) {
      if (needed.contains(result)) region.outputs.push_back(result);
    }
  }
  return region;
}

void warnOfIdlePart(const Stage& stage, Operators& operators) {
  for (const Node* call : stage.calls) {
    if (isBookkeeping(*call) || operators.effectsOf(*call).pure()) continue;
    return warn("no part has ", quote(call->label()), ", since no output depends on the calls around it");
  }
}

}  // namespace

absl::StatusOr<Parts> Parts::of(const Model& model, const std::vector<Rule>& supported,
                                const PartitionOptions& options) {
  return guarded([&]() -> absl::StatusOr<Parts> {
    const auto plan = std::make_shared<Plan>(Plan{model.clone()});
    Graph& graph = plan->whole->graph();
    makeNamesUnique(graph);
    Survey survey(*plan->whole, supported);
    Stages stages = findStages(graph, survey, options.minNodes);
    if (stages.inOrder.size() > limits::kParts) {
      return overLimit("there would be ", stages.inOrder.size(), " parts, and at most ", limits::kParts,
                       " are written; leave out small regions with --min-nodes");
    }
    checkPartsShareNoWrites(stages, survey.factsOf(graph));

    // From the last on, since a part gives only what a later one takes.
    Parts parts;
    const std::vector<Value*> results = resultsInCallersOrder(graph);
    ValueSet needed(results.begin(), results.end());
    std::vector<Value*> weights = takeOnConstantResults(graph, stages);
    for (auto stage = stages.inOrder.rbegin(); stage != stages.inOrder.rend(); ++stage) {
      Region region = regionOf(*stage, stages, needed);
      std::ranges::copy(std::exchange(weights, {}), std::back_inserter(region.outputs));
      if (region.outputs.empty() || region.members.empty()) {
        warnOfIdlePart(*stage, survey.operators());
        continue;
      }
      Extraction extraction(selectionOf(graph, region));
      GM_RETURN_IF_ERROR(
          within(cat("the part that ends in ", quote(region.members.back()->label())), planCut(extraction)));
      needed.insert(extraction.region.inputs.begin(), extraction.region.inputs.end());
      parts.parts_.push_back({stage->isSupported, namesOf(extraction.region.inputs), namesOf(region.outputs)});
      plan->regions.push_back(std::move(region));
    }
    std::ranges::reverse(parts.parts_);
    std::ranges::reverse(plan->regions);

    std::vector<Value*> inputs = graph.inputs();
    std::erase_if(inputs,
                  [](const Value* input) { return input->role() != Role::Input && input->role() != Role::Literal; });
    parts.inputs_ = namesOf(inputs);
    parts.outputs_ = namesOf(results);
    parts.plan_ = plan;
    const std::vector<std::string>& others = model.info().otherPrograms;
    if (!others.empty()) warn("the parts leave out ", printable(join(others, ", ")), "; split each with --model NAME");
    return parts;
  });
}

absl::StatusOr<std::unique_ptr<Model>> Parts::model(size_t index) const {
  if (index >= parts_.size()) return invalid("there is no part ", index, " among ", parts_.size());
  std::unique_ptr<Model> part = plan_->whole->clone();
  Region region = plan_->regions[index];
  for (Node*& member : region.members) member = part->nodeWithId(member->id());
  for (Value*& output : region.outputs) output = part->valueWithId(output->id());
  Extraction extraction(selectionOf(part->graph(), std::move(region)));
  GM_RETURN_IF_ERROR(planCut(extraction));
  commitCut(extraction);
  return part;
}

}  // namespace graphmatch
