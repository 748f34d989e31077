// Decides what stays of the main graph, and only then cuts.
#include <utility>

#include "base/log.h"
#include "base/status.h"
#include "dialect/semantics.h"
#include "ir/waiting.h"
#include "subgraph/caveats.h"
#include "subgraph/extraction.h"

namespace graphmatch {
namespace {

std::vector<Value*> withoutRepeats(const std::vector<Value*>& values) {
  Extraction::ValueSet seen;
  std::vector<Value*> distinct;
  for (Value* value : values) {
    const bool isNew = seen.insert(value).second;
    if (isNew) distinct.push_back(value);
  }
  return distinct;
}

/// What the ends need, and of that only what follows a start, if there is any.
NodeSet nodesWithin(const ResolvedBounds& bounds, const Dependencies& dependencies) {
  NodeSet needed = dependencies.ancestors(nodesOf(bounds.ends), Dependencies::Tie::Write);
  if (bounds.starts.empty()) return needed;
  const NodeSet afterStarts = dependencies.descendants(nodesOf(bounds.starts), Dependencies::Tie::Read);
  absl::erase_if(needed, [&](const Node* node) { return !afterStarts.contains(node); });
  return needed;
}

absl::StatusOr<Region> regionOf(Extraction& extraction, const ResolvedBounds& bounds) {
  const NodeSet onPath = extraction.cuts.empty() ? nodesWithin(bounds, extraction.dependencies)
                                                 : ancestorsUpToCuts(extraction, nodesOf(bounds.ends));
  return regionOnPaths(bounds, onPath, extraction.dependencies);
}

absl::Status findMembersWithin(Extraction& extraction, ResolvedBounds bounds) {
  Region& region = extraction.region;
  GM_ASSIGN_OR_RETURN(region, regionOf(extraction, bounds));
  region.outputs = withoutRepeats(region.outputs);
  if (region.outputs.empty()) return invalid("the ends have no results");
  Bound writers = writersOfGraphOutputs(extraction);
  if (writers.hits.empty()) return absl::OkStatus();
  bounds.ends.push_back(std::move(writers));
  GM_ASSIGN_OR_RETURN(Region wider, regionOf(extraction, bounds));
  region.members = std::move(wider.members);
  return absl::OkStatus();
}

/// Adds an input to `graph`, which the readers of `result` then read instead.
Value* replaceByInput(Graph& graph, Value* result) {
  Type type = result->type();
  type.storageOffset = 0;
  type.requiresGrad = false;
  Value* input = graph.addInput({result->name(), graph.model().intern(type)});
  // Its producer may stay for the sake of another result.
  graph.setName(result, graph.model().freshName(result->name()));
  graph.replaceAllUses(result, input);
  return input;
}

/// Adds a node that asks an input for the size, whose result the readers of the number then read instead.
void replaceByMeasuring(Extraction& extraction, const Extraction::DerivedSize& size) {
  Graph& graph = extraction.graph;
  const CallForm call = extraction.semantics().sizeOf(extraction.region.inputs[size.input], size.axis).value();
  const ValueSpec result{size.value->name(), &size.value->type()};
  Node* node = graph.draft({.op = call.op,
                            .arguments = call.arguments,
                            .results = {&result, 1},
                            .origin = &size.value->producer()->origin()});
  graph.insert(node, graph.firstNode());
  extraction.kept.insert(node);
  graph.replaceAllUses(size.value, node->result());
}

void dropWaitsForOthers(Graph& graph, const NodeSet& kept) {
  const auto isOfOther = [&](const Value& value) {
    return value.producer()->isCall() && !kept.contains(value.producer());
  };
  for (Node* node : graph.nodes()) {
    if (kept.contains(node)) dropWaits(*node, isOfOther);
  }
}

void eraseAllBut(Graph& graph, const NodeSet& kept) {
  for (Node* node = graph.lastNode(); node;) {
    Node* previous = node->previous();
    if (!kept.contains(node)) graph.erase(node);
    node = previous;
  }
  for (const Value* input : graph.inputs()) {
    if (input->useCount() == 0) graph.erase(input->producer());
  }
}

}  // namespace

absl::Status findMembers(Extraction& extraction) {
  Region& region = extraction.region;
  if (extraction.selection.region.members.empty()) {
    GM_RETURN_IF_ERROR(findMembersWithin(extraction, extraction.selection.bounds));
  } else {
    region = extraction.selection.region;
    extraction.finalOutputs.insert(region.outputs.begin(), region.outputs.end());
  }
  extraction.kept.insert(region.members.begin(), region.members.end());
  return absl::OkStatus();
}

absl::Status planCut(Extraction& extraction) {
  const Selection& selection = extraction.selection;
  const bool hasStarts = !selection.bounds.starts.empty();
  GM_RETURN_IF_ERROR(findMembers(extraction));
  if (!hasStarts && selection.region.members.empty()) {
    extraction.region.inputs = selection.cuts;
    std::ranges::copy(extraction.graph.inputs(), std::back_inserter(extraction.region.inputs));
  }
  findInputs(extraction);
  GM_RETURN_IF_ERROR(checkCuts(extraction));
  GM_RETURN_IF_ERROR(checkWrites(extraction));
  deriveSizes(extraction);
  if (!selection.isPart) keepAssertions(extraction);
  keepInitialisers(extraction);
  GM_RETURN_IF_ERROR(checkInterface(extraction));
  GM_RETURN_IF_ERROR(checkStorageReaders(extraction));
  if (hasStarts) addSideOutputs(extraction);
  GM_RETURN_IF_ERROR(checkUpdatesSpareOutputs(extraction));
  return checkAsRegion(extraction);
}

Region commitCut(Extraction& extraction) {
  Graph& graph = extraction.graph;
  Region& region = extraction.region;
  for (const std::string& warning : extraction.warnings) warn(warning);
  if (!extraction.selection.isPart) {
    warnOfLostWrites(region, extraction.kept, extraction.facts);
    warnOfLostState(graph, extraction.kept, extraction.operators);
  }
  graph.setArguments(graph.returnNode(), newOutputs(extraction));
  std::vector<const Value*> newInputs;
  for (Value*& input : region.inputs) {
    if (input->role() == Role::Result || input->isWeight()) {
      input = replaceByInput(graph, input);
      newInputs.push_back(input);
    } else {
      graph.move(input->producer(), nullptr);
    }
  }
  for (const Extraction::DerivedSize& size : extraction.derivedSizes) replaceByMeasuring(extraction, size);
  dropWaitsForOthers(graph, extraction.kept);
  eraseAllBut(graph, extraction.kept);
  extraction.semantics().dropAfterCut(graph.model());
  GraphFacts factsAfterCut(graph, extraction.operators);
  for (const Value* input : newInputs) warnOfDemands(*input, factsAfterCut);
  region.members.assign(graph.nodes().begin(), graph.nodes().end());
  return std::move(region);
}

}  // namespace graphmatch
