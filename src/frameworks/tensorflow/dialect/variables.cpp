#include "frameworks/tensorflow/dialect/variables.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "frameworks/tensorflow/dialect/variable_uses.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

/// Puts a call of `op` in the place of `read`, with its name and its waits.
void replaceByCall(Node& read, std::string_view op, std::vector<Argument> arguments) {
  Graph& graph = read.graph();
  arguments.insert(arguments.end(), waitsOf(read).begin(), waitsOf(read).end());
  const ValueSpec result{read.result()->name(), &read.result()->type()};
  Node* call = graph.draft(
      {.op = op, .arguments = arguments, .results = {&result, 1}, .origin = &read.origin(), .rule = "freeze"});
  graph.insert(call, &read);
  graph.replaceAllUses(read.result(), call->result());
  graph.erase(&read);
}

/// What never changes need not be read in any order, so the waits for `reads` go.
void dropWaitsFor(const absl::flat_hash_set<const Node*>& reads, Model& model) {
  const auto isRead = [&](const Value& value) { return reads.contains(value.producer()); };
  for (const Graph* graph : model.graphs(false)) {
    for (Node* node : graph->nodes()) dropWaits(*node, isRead);
    if (graph != &model.graph()) dropWaits(*graph->returnNode(), isRead);
  }
}

void readConstantInstead(Node& read, Value* constant) {
  Graph& graph = read.graph();
  if (read.op() == "ResourceGather") {
    const std::array<int64_t, 1> zero = {0};
    Value* axis = graph.addWeight("axis", Tensor::fromInts(DType::I32, {}, zero).value());
    return replaceByCall(read, "GatherV2",
                         {Argument::positional(constant), read.arguments()[1], Argument::positional(axis)});
  }
  const bool needsNode = !waitsOf(read).empty() || isGraphOutput(read.result());
  if (needsNode) return replaceByCall(read, "Identity", {Argument::positional(constant)});
  graph.replaceAllUses(read.result(), constant);
  graph.erase(&read);
}

}  // namespace

Freezing freezeVariables(Model& model, bool withSavedFunctions) {
  const VariableUses uses = traceVariables(model, withSavedFunctions);
  Freezing freezing;
  for (const Value* input : model.graph().inputs()) {
    if (uses.stillNeeded.contains(input)) freezing.needed.push_back(input);
  }

  absl::flat_hash_set<const Value*> frozen;
  absl::flat_hash_map<std::pair<const Graph*, const Value*>, Value*> constants;
  std::vector<std::pair<Node*, Value*>> readers;
  absl::flat_hash_set<const Node*> unordered;
  for (const auto& [use, variable] : uses.constantReads) {
    Node& user = *use->user();
    Value*& constant = constants[{&user.graph(), variable}];
    if (!constant) {
      const Stored stored{variable->name(), variable->stored().tensor, true};
      constant =
          user.graph().addInput({variable->name(), model.intern(stored.tensor->type())}, Role::Parameter, stored);
    }
    frozen.insert(variable);
    if (use->value()->type().isTensor()) {
      user.graph().setOperand(*use, constant);
    } else {
      readers.emplace_back(&user, constant);
      if (user.op() == "ReadVariableOp" && waitsOf(user).empty()) unordered.insert(&user);
    }
  }
  dropWaitsFor(unordered, model);
  for (const auto& [read, constant] : readers) readConstantInstead(*read, constant);
  freezing.frozen = frozen.size();
  return freezing;
}

}  // namespace graphmatch::tensorflow
