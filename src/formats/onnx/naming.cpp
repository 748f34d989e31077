#include "formats/onnx/naming.h"

#include <algorithm>

#include "base/failure.h"
#include "formats/onnx/provenance.h"

namespace graphmatch::onnx {
namespace {

std::vector<Value*> capturedOperands(const Node& node) {
  std::vector<Value*> values;
  for (const Argument& argument : node.arguments()) {
    if (argument.passing == Passing::Captured && argument.term.asValue()) values.push_back(argument.term.asValue());
  }
  return values;
}

/// `root` and the graphs that share its names, owners first. A merged operator's body is a function of its own.
std::vector<Graph*> graphsInScopeOf(const Graph& root) { return graphsWithin(root, /*withBodies=*/false); }

bool isOmitted(const Value& value) {
  return value.type().kind == Type::Kind::None && value.useCount() == 0 && value.role() == Role::Result;
}

}  // namespace

std::vector<Value*> capturedInputs(const Graph& graph) {
  if (!graph.owner() || graph.owner()->body() == &graph) return {};
  const auto count = std::ssize(capturedOperands(*graph.owner()));
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, [](const Value* input) { return input->isWeight(); });
  if (std::ssize(inputs) < count)
    fail("a graph of ", quote(graph.owner()->label()), " lacks inputs for the outer values");
  return {inputs.end() - count, inputs.end()};
}

Naming::Naming(const Graph& root, bool isFunction, std::span<const std::string_view> pinned) {
  const bool untouched = !root.edited();
  for (const Graph* graph : graphsInScopeOf(root)) {
    std::vector<std::string_view>& outputs = outputs_[graph];
    if (untouched) {
      for (const Value* output : graph->outputs()) outputs.push_back(output->name());
      continue;
    }
    outputs.resize(graph->outputs().size());
    ValueSet borrowed = nameCaptures(*graph);
    nameValues(*graph, borrowed, graph == &root ? pinned : std::span<const std::string_view>());
    if (graph == &root && isFunction) {
      for (const Value* input : root.inputs()) borrowed.insert(input);
    }
    nameOutputs(*graph, std::move(borrowed));
    nameNodes(*graph);
  }
}

Naming::ValueSet Naming::nameCaptures(const Graph& graph) {
  const std::vector<Value*> inner = capturedInputs(graph);
  if (inner.empty()) return {};
  const std::vector<Value*> outer = capturedOperands(*graph.owner());
  for (size_t i = 0; i < inner.size(); ++i) {
    if (const std::string_view name = (*this)[outer[i]]; name != inner[i]->name()) values_[inner[i]] = name;
  }
  return {inner.begin(), inner.end()};
}

// The interface has first choice, then the values that are as the file had them.
void Naming::nameValues(const Graph& graph, ValueSet named, std::span<const std::string_view> pinned) {
  const auto offerOwnName = [&](const Value* value) {
    if (!value->name().empty() && !named.contains(value) && taken_.reserve(value->name())) named.insert(value);
  };
  std::vector<Value*> values = graph.inputs();
  for (const Value* input : values) {
    if (!input->constant()) offerOwnName(input);
  }
  ViewMap<const Value*> holders;
  for (size_t i = 0; i < pinned.size(); ++i) {
    const Value* value = graph.outputs()[i];
    const bool bearsIt = named.contains(value) && (*this)[value] == pinned[i];
    const bool repeats = holders.contains(pinned[i]) && holders[pinned[i]] == value;
    if (pinned[i].empty() || !(bearsIt || repeats || taken_.reserve(pinned[i]))) continue;
    outputs_[&graph][i] = pinned[i];
    holders[pinned[i]] = value;
    const bool mayTakeIt = value->role() == Role::Result || value->name() == pinned[i];
    if (mayTakeIt && named.insert(value).second && value->name() != pinned[i]) values_[value] = pinned[i];
  }
  for (const Value* output : graph.outputs()) offerOwnName(output);
  for (const Node* node : graph.nodes()) values.insert(values.end(), node->results().begin(), node->results().end());
  std::stable_partition(values.begin(), values.end(), [](const Value* value) { return !value->edited(); });
  for (const Value* value : values) {
    if (!isOmitted(*value)) offerOwnName(value);
  }
  for (const Value* value : values) {
    if (named.contains(value) || (isOmitted(*value) && value->name().empty())) continue;
    values_[value] = isOmitted(*value) ? "" : keep(taken_.claim(value->name().empty() ? "v" : value->name()));
  }
}

// `unfit` are the values that cannot be an output as they are.
void Naming::nameOutputs(const Graph& graph, ValueSet unfit) {
  std::vector<std::string_view>& names = outputs_[&graph];
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == (*this)[graph.outputs()[i]]) unfit.insert(graph.outputs()[i]);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const Value* value = graph.outputs()[i];
    if (names[i].empty()) names[i] = unfit.insert(value).second ? (*this)[value] : keep(taken_.claim((*this)[value]));
  }
}

void Naming::nameNodes(const Graph& graph) {
  UniqueNames taken;
  std::vector<const Node*> displaced;
  for (const bool fromFile : {true, false}) {
    for (const Node* node : graph.nodes()) {
      if (node->source().empty() == fromFile) continue;
      if (node->name().empty() ? !fromFile : !taken.reserve(node->name())) displaced.push_back(node);
    }
  }
  for (const Node* node : displaced) {
    if (const std::string hint = proposedName(*node); !hint.empty()) nodes_[node] = keep(taken.claim(hint));
  }
}

std::string_view Naming::operator[](const Value* value) const {
  const auto found = values_.find(value);
  return found == values_.end() ? value->name() : found->second;
}

std::string_view Naming::operator[](const Node* node) const {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? node->name() : found->second;
}

bool Naming::changes(const Node& node) const {
  const auto renamed = [&](const Value* value) { return values_.contains(value); };
  return nodes_.contains(&node) || std::any_of(node.operands().begin(), node.operands().end(), renamed) ||
         std::any_of(node.results().begin(), node.results().end(), renamed);
}

}  // namespace graphmatch::onnx
