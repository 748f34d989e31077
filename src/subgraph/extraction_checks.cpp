#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "ir/waiting.h"
#include "subgraph/extraction.h"

namespace graphmatch {

absl::Status checkWrites(Extraction& extraction) {
  if (extraction.staleWeight)
    return invalid("a node before the starts writes to the weight ", quote(extraction.staleWeight->name()));
  for (const Value* output : extraction.region.outputs) {
    const Node* writer = extraction.keptWriterAfter(output, output->producer()->order());
    if (!writer || extraction.finalOutputs.contains(output)) continue;
    return invalid(quote(writer->label()), " overwrites the end ", quote(output->name()),
                   " in place; end there instead");
  }
  absl::flat_hash_map<size_t, const Value*> inputWith;
  for (const Value* input : extraction.region.inputs) {
    if (input->role() == Role::Result && extraction.facts.isWritten(input))
      inputWith.emplace(extraction.facts.storageOf(input), input);
  }
  const NodeSet members(extraction.region.members.begin(), extraction.region.members.end());
  for (const Node* member : extraction.region.members) {
    for (const Value* operand : member->operands()) {
      const auto twin = inputWith.find(extraction.facts.storageOf(operand));
      if (twin == inputWith.end() || twin->second == operand || members.contains(operand->producer())) continue;
      const Node* writer = extraction.keptWriterAfter(operand, 0);
      if (!writer) continue;
      return invalid(quote(twin->second->name()), " and ", quote(operand->name()),
                     " would be separate, but share the storage that ", quote(writer->label()),
                     " writes to; start earlier");
    }
  }
  return absl::OkStatus();
}

absl::Status checkCuts(Extraction& extraction) {
  const Extraction::ValueSet inputs(extraction.region.inputs.begin(), extraction.region.inputs.end());
  const Extraction::ValueSet outputs(extraction.region.outputs.begin(), extraction.region.outputs.end());
  for (const Value* cut : extraction.selection.cuts) {
    if (outputs.contains(cut)) return invalid(quote(cut->name()), " is both an input and an end");
    if (!inputs.contains(cut)) return invalid("no end depends on the input ", quote(cut->name()));
    if (!extraction.facts.isWritten(cut)) continue;
    for (const Node* member : extraction.region.members) {
      for (const Value* operand : member->operands()) {
        const bool goesAround = operand != cut && !precedes(cut->producer(), operand->producer());
        if (!goesAround || !extraction.facts.mayAlias(operand, cut)) continue;
        return invalid(quote(cut->name()), " and ", quote(operand->name()),
                       " would be separate, but share storage that is written in place; cut earlier");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status checkInterface(const Extraction& extraction) {
  for (const Value* input : extraction.graph.inputs()) {
    const auto stays = [&](const Use* use) { return extraction.kept.contains(use->user()); };
    if (input->role() == Role::Token && std::any_of(input->uses().begin(), input->uses().end(), stays))
      return invalid("the region has operators that an effect token orders, and cannot be cut out");
  }
  for (const Value* input : extraction.region.inputs) {
    if (input->role() != Role::Result) continue;
    const absl::Status fault = extraction.semantics().checkAsInput(*input);
    if (!fault.ok()) return invalid(messageOf(fault), isNumber(input) ? "; make it a start" : "");
  }
  for (const Value* output : extraction.region.outputs) {
    if (output->role() != Role::Result) continue;
    const absl::Status fault = extraction.semantics().checkAsOutput(*output);
    if (!fault.ok()) return invalid(messageOf(fault), "; choose another end");
  }
  return absl::OkStatus();
}

absl::Status checkAsRegion(Extraction& extraction) {
  std::vector<Node*> members;
  std::vector<Value*> inputs = extraction.region.inputs;
  for (Node* node : extraction.graph.nodes()) {
    if (!extraction.kept.contains(node)) continue;
    members.push_back(node);
    for (Value* awaited : awaitedBy(*node)) {
      if (extraction.keeps(awaited)) continue;
      if (node->body()) return invalid("the merged operator ", quote(node->label()), " waits for a node outside");
      inputs.push_back(awaited);
    }
  }
  return extraction.semantics().checkRegion({members, inputs, extraction.region.outputs, false}, extraction.facts);
}

absl::Status checkStorageReaders(Extraction& extraction) {
  absl::flat_hash_map<size_t, const Value*> viewWith;
  for (const Value* input : extraction.region.inputs) {
    const bool isView =
        input->role() == Role::Result && !extraction.operators.effectsOf(*input->producer()).aliased.empty();
    if (isView) viewWith.emplace(extraction.facts.storageOf(input), input);
  }
  for (const Node* member : extraction.region.members) {
    const Signature* signature = extraction.operators.signatureOf(*member);
    if (!signature || !signature->readsStorage || member->operands().empty()) continue;
    const auto view = viewWith.find(extraction.facts.storageOf(member->operands()[0]));
    if (view == viewWith.end()) continue;
    return invalid(quote(member->label()), " reads the storage behind the view ", quote(view->second->name()),
                   "; start before that view");
  }
  return absl::OkStatus();
}

}  // namespace graphmatch
