#include "run/program.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "ir/waiting.h"

namespace graphmatch {
namespace {

/// Goes back from `last`, which may be null.
Program sliceOfGraph(const Node* last, std::vector<const Value*> results, bool withAssertions, GraphFacts& facts) {
  absl::flat_hash_set<const Value*> values;
  absl::flat_hash_set<size_t> storages;
  const auto need = [&](const Value* value) {
    values.insert(value);
    storages.insert(facts.storageOf(value));
  };
  const auto isNeeded = [&](const Value* value) { return values.contains(value); };
  const auto isRead = [&](const Value* value) { return storages.contains(facts.storageOf(value)); };
  std::for_each(results.begin(), results.end(), need);

  Program program{.results = std::move(results)};
  for (const Node* node = last; node; node = node->previous()) {
    const Effects effects = facts.operators().effectsOf(*node);
    const bool matters = std::any_of(node->results().begin(), node->results().end(), isNeeded) ||
                         std::any_of(effects.written.begin(), effects.written.end(), isRead) ||
                         (withAssertions && effects.observable);
    if (!matters) continue;
    program.nodes.push_back(node);
    std::for_each(node->operands().begin(), node->operands().end(), need);
  }
  std::reverse(program.nodes.begin(), program.nodes.end());
  return program;
}

}  // namespace

Program programForOutputs(const Graph& graph, std::vector<const Value*> outputs, GraphFacts& facts) {
  return sliceOfGraph(graph.lastNode(), std::move(outputs), !facts.operators().traits().hasControlEdges, facts);
}

Program programForValues(std::vector<const Value*> values, GraphFacts& facts) {
  const Node* last = nullptr;
  for (const Value* value : values) {
    const Node* producer = value->producer();
    if (producer->isCall() && (!last || precedes(last, producer))) last = producer;
  }
  return sliceOfGraph(last, std::move(values), false, facts);
}

std::vector<const Value*> inputsOf(const Program& program) {
  absl::flat_hash_set<const Value*> seen;
  std::vector<const Value*> inputs;
  const auto read = [&](const Value* value) {
    if (seen.insert(value).second) inputs.push_back(value);
  };
  for (const Node* node : program.nodes) {
    for (const Value* operand : readOperandsOf(*node)) read(operand);
    seen.insert(node->results().begin(), node->results().end());
  }
  std::for_each(program.results.begin(), program.results.end(), read);
  return inputs;
}

}  // namespace graphmatch
