#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/model.h"
#include "ir/clone.h"

/// Edits through the library, for the unit tests and for the tool that the interop tests run.
namespace graphmatch::edits {

inline std::vector<Node*> nodesOf(const Graph& graph) { return {graph.nodes().begin(), graph.nodes().end()}; }

/// The calls whose operator starts with `prefix`, in all graphs.
inline std::vector<Node*> callsOf(const Model& model, std::string_view prefix) {
  std::vector<Node*> calls;
  for (const Graph* graph : model.graphs()) {
    for (Node* node : graph->nodes()) {
      if (node->op().starts_with(prefix)) calls.push_back(node);
    }
  }
  return calls;
}

/// Puts a call of `op` in the place of `node`, which has one result.
inline Node* replace(Node* node, std::string_view op, const std::vector<Argument>& arguments) {
  Graph& graph = node->graph();
  const ValueSpec result{node->result()->name(), &node->result()->type()};
  Node* replacement = graph.draft(
      {.op = op, .arguments = arguments, .results = {&result, 1}, .origin = &node->origin(), .rule = "by \"hand\""});
  graph.insert(replacement, node);
  graph.replaceAllUses(node->result(), replacement->result());
  graph.erase(node);
  return replacement;
}

/// Makes each ReLU a clamp from above, which has no overload and skips the argument before the one that it gives.
inline void clampInsteadOfRelu(Model& model) {
  for (Node* relu : callsOf(model, "aten.relu")) {
    const Argument limit{"max", Passing::Positional, Term::floating(0.25)};
    replace(relu, "aten.clamp", {Argument::positional(relu->operands()[0]), limit});
  }
}

/// Multiplies the last output by `factor`.
inline void scaleOutput(Graph& graph, Value* factor) {
  Use& output = graph.returnNode()->use(graph.outputs().size() - 1);
  const Argument arguments[] = {Argument::positional(output.value()), Argument::positional(factor)};
  const ValueSpec result{"", &output.value()->type()};
  graph.setOperand(output, graph.append({.op = "aten.mul", .arguments = arguments, .results = {&result, 1}})->result());
}

/// Multiplies the last output by a parameter 2, a buffer 3 and a constant 5, all under awkward keys.
inline void addWeights(Model& model) {
  Graph& graph = model.graph();
  const auto add = [&](Role role, std::string_view key, DType dtype, double number) {
    const Tensor tensor = *Tensor::fromDoubles(dtype, {}, {&number, 1});
    scaleOutput(graph, graph.addInput({key, model.intern(tensor.type())}, role, {key, &tensor, true}));
  };
  add(Role::Constant, "training", DType::I64, 5);
  add(Role::Buffer, "head.weight.scale", DType::BF16, 3);
  add(Role::Parameter, "head", DType::F32, 2);
}

/// Takes the bias from each linear layer.
inline void removeBiases(Model& model) {
  for (Node* linear : callsOf(model, "aten.linear")) {
    Value* bias = linear->operands()[2];
    model.graph().setArguments(linear, linear->arguments().first(2));
    model.graph().erase(bias->producer());
  }
}

/// Gives all values names that Python would not take, or that repeat.
inline void misname(Model& model) {
  constexpr std::string_view kNames[] = {"self", "a b", "", "lambda", "0", "sum", "größe", "self", "__x", "\"'\n"};
  size_t count = 0;
  for (Graph* graph : model.graphs()) {
    std::vector<Value*> values = graph->inputs();
    for (const Node* node : graph->nodes()) values.insert(values.end(), node->results().begin(), node->results().end());
    for (Value* value : values) graph->setName(value, kNames[count++ % std::size(kNames)]);
  }
}

/// Returns the last output twice, then the last input, then the first.
inline void returnInputs(Graph& graph) {
  Value* const outputs[] = {graph.outputs().back(), graph.outputs().back(), graph.inputs().back(), graph.inputs()[0]};
  graph.setOutputs(outputs);
}

/// A run of consecutive calls, with the values that flow into it and out of it.
struct Run {
  Run(const Graph& graph, size_t first, size_t count) {
    const std::vector<Node*> all = nodesOf(graph);
    first = std::min(first, all.size() - 1);
    for (size_t i = first; i < all.size() && i - first < count; ++i) nodes.push_back(all[i]);
    const absl::flat_hash_set<const Node*> members(nodes.begin(), nodes.end());
    for (const Node* node : nodes) {
      for (Value* operand : node->operands()) {
        const bool isNew = std::find(inputs.begin(), inputs.end(), operand) == inputs.end();
        if (isNew && !members.contains(operand->producer())) inputs.push_back(operand);
      }
      for (Value* result : node->results()) {
        const auto isOutside = [&](const Use* use) { return !members.contains(use->user()); };
        if (std::any_of(result->uses().begin(), result->uses().end(), isOutside)) outputs.push_back(result);
      }
    }
  }

  std::vector<Node*> nodes;
  std::vector<Value*> inputs;
  std::vector<Value*> outputs;
};

inline Node* merge(Graph& graph, const Run& run, std::string_view op, std::vector<Argument> params = {}) {
  Graph& body = graph.model().createGraph("body");
  Cloner cloner(body);
  std::vector<Argument> arguments;
  for (Value* input : run.inputs) {
    cloner.map(input, body.addInput(cloner.specOf(*input)));
    arguments.push_back(Argument::positional(input));
  }
  for (const Node* node : run.nodes) body.insert(cloner.draft(*node));
  std::vector<Value*> returned;
  std::vector<ValueSpec> results;
  for (const Value* output : run.outputs) {
    returned.push_back(cloner[output]);
    results.push_back({output->name(), &output->type()});
  }
  body.setOutputs(returned);
  arguments.insert(arguments.end(), params.begin(), params.end());
  arguments.push_back({"body", Passing::Body, Term::graph(body)});
  Node* merged = graph.draft({.op = op, .arguments = arguments, .results = results, .origin = &run.nodes[0]->origin()});
  graph.insert(merged, run.nodes[0]);
  for (size_t i = 0; i < results.size(); ++i) graph.replaceAllUses(run.outputs[i], merged->result(i));
  std::for_each(run.nodes.rbegin(), run.nodes.rend(), [&](Node* node) { graph.erase(node); });
  return merged;
}

/// Cuts the graph down to `run`.
inline void extract(Graph& graph, const Run& run) {
  graph.setOutputs(run.outputs);
  for (Value* input : run.inputs) {
    if (input->role() == Role::Result) graph.replaceAllUses(input, graph.addInput({input->name(), &input->type()}));
  }
  const std::vector<Node*> all = nodesOf(graph);
  std::for_each(all.rbegin(), all.rend(), [&](Node* node) {
    if (std::find(run.nodes.begin(), run.nodes.end(), node) == run.nodes.end()) graph.erase(node);
  });
  for (const Value* input : graph.inputs()) {
    if (input->useCount() == 0) graph.erase(input->producer());
  }
}

}  // namespace graphmatch::edits
