#include <algorithm>

#include "analysis/results.h"
#include "base/log.h"
#include "base/status.h"
#include "base/string_map.h"
#include "dialect/semantics.h"
#include "subgraph/border.h"
#include "subgraph/extraction.h"

namespace graphmatch {
namespace {

void warnOfLostUpdate(const Value& weight) {
  warn(quote(weight.stored().key), " is updated outside the region, so the extracted model leaves it as it is");
}

}  // namespace

Bound writersOfGraphOutputs(Extraction& extraction) {
  const Extraction::ValueSet graphOutputs(extraction.graph.outputs().begin(), extraction.graph.outputs().end());
  absl::flat_hash_set<size_t> storages;
  Bound writers{.isSeveral = true};
  for (const Value* output : extraction.region.outputs) {
    if (!graphOutputs.contains(output) || !extraction.facts.isWritten(output)) continue;
    storages.insert(extraction.facts.storageOf(output));
    extraction.finalOutputs.insert(output);
    writers.hits.push_back({output->producer(), nullptr});
  }
  for (Node* node : extraction.graph.nodes()) {
    for (const Value* target : extraction.operators.effectsOf(*node).written) {
      if (storages.contains(extraction.facts.storageOf(target))) writers.hits.push_back({node, nullptr});
    }
  }
  return writers;
}

void addSideOutputs(Extraction& extraction) {
  Extraction::ValueSet returned;
  for (const Argument& output : extraction.graph.returnNode()->arguments()) {
    if (extraction.semantics().weightUpdatedBy(output)) continue;
    forEachLeaf(output.term, [&](const Term& leaf) { returned.insert(leaf.asValue()); });
  }
  Extraction::ValueSet listed(extraction.region.outputs.begin(), extraction.region.outputs.end());
  for (const Use* use : outsideUses(extraction.region)) {
    Value* value = use->value();
    const bool onlyUpdatesWeight = use->user() == extraction.graph.returnNode() && !returned.contains(value);
    if (listed.contains(value) || onlyUpdatesWeight) continue;
    if (const Node* writer = extraction.keptWriterAfter(value, use->user()->order())) {
      extraction.warnings.push_back(cat(quote(use->user()->label()), " reads ", quote(value->name()), " before ",
                                        quote(writer->label()), " overwrites it, so no output gives what it reads"));
      continue;
    }
    listed.insert(value);
    if (const absl::Status fault = extraction.semantics().checkAsOutput(*value); fault.ok()) {
      extraction.region.outputs.push_back(value);
    } else {
      extraction.warnings.push_back(cat(quote(value->name()), " is used outside the region, but ", messageOf(fault)));
    }
  }
}

absl::Status checkUpdatesSpareOutputs(Extraction& extraction) {
  const std::vector<Value*> results = resultsOfGraph(extraction.graph);
  StringSet updated;
  for (const Argument& output : extraction.graph.returnNode()->arguments()) {
    const std::optional<std::string_view> key = extraction.semantics().weightUpdatedBy(output);
    if (key && output.term.asValue() && extraction.keeps(output.term.asValue())) updated.emplace(*key);
  }
  for (const Value* weight : extraction.graph.inputs()) {
    if (!weight->isWeight() || !updated.contains(weight->stored().key)) continue;
    for (const Value* output : extraction.region.outputs) {
      if (!extraction.facts.mayAlias(output, weight) || std::ranges::count(results, output) > 0) continue;
      return invalid("the output ", quote(output->name()), " shares storage with ", quote(weight->stored().key),
                     ", which each run of the region updates");
    }
  }
  return absl::OkStatus();
}

std::vector<Argument> newOutputs(Extraction& extraction) {
  std::vector<Argument> outputs;
  ViewMap<const Value*> updates;
  const GraphFacts::NodeFilter stays = [&](const Node* node) { return extraction.kept.contains(node); };
  for (const Value* weight : extraction.graph.inputs()) {
    const auto reads = [&](const Use* use) { return stays(use->user()); };
    if (!weight->isWeight() || std::none_of(weight->uses().begin(), weight->uses().end(), reads)) continue;
    updates.emplace(weight->stored().key, weight);
    if (extraction.facts.writerBetween(weight, 0, UINT64_MAX, stays)) warnOfLostUpdate(*weight);
  }
  for (const Argument& output : extraction.graph.returnNode()->arguments()) {
    const std::optional<std::string_view> key = extraction.semantics().weightUpdatedBy(output);
    if (!key) continue;
    const auto weight = updates.find(*key);
    if (weight == updates.end()) continue;
    if (output.term.asValue() && extraction.keeps(output.term.asValue())) {
      outputs.push_back(output);
    } else {
      warnOfLostUpdate(*weight->second);
    }
  }
  for (Value* output : extraction.region.outputs) outputs.push_back(Argument::positional(output));
  return outputs;
}

}  // namespace graphmatch
