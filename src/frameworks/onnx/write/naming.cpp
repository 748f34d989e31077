#include "frameworks/onnx/write/naming.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/onnx/dialect/runtime.h"
#include "frameworks/onnx/file/node_origin.h"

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

Naming::Naming(const Graph& root, std::span<const std::string_view> pinned, StringSet* namesakes)
    : root_(root), namesakes_(namesakes) {
  const bool untouched = !root.edited();
  for (const Graph* graph : graphsInScopeOf(root)) {
    std::vector<std::string_view>& outputs = outputs_[graph];
    if (untouched) {
      for (const Value* output : graph->outputs()) outputs.push_back(output->name());
      continue;
    }
    outputs.resize(graph->outputs().size());
    ValueSet borrowed = nameCaptures(*graph);
    ValueSet named = borrowed;
    if (graph != &root) keepInterface(*graph, named);
    nameValues(*graph, std::move(named), graph == &root ? pinned : std::span<const std::string_view>());
    if (graph == &root && namesakes) {
      for (const Value* input : root.inputs()) borrowed.insert(input);
    }
    nameOutputs(*graph, std::move(borrowed));
    nameNodes(*graph);
  }
  if (namesakes) addInnerNames(*namesakes);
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

// An input may hide an outer value. So may an output if the owner needs its name: the outer one then comes later.
void Naming::keepInterface(const Graph& nested, ValueSet& named) {
  ViewSet read;
  for (const Value* captured : capturedInputs(nested)) {
    if (captured->useCount() > 0) read.insert((*this)[captured]);
  }
  const bool needsNames = bindsGraphsByName(*nested.owner());
  std::vector<Value*> values = nested.inputs();
  std::erase_if(values, [&](const Value* input) { return input->constant() || (input->edited() && !needsNames); });
  if (needsNames) values.insert(values.end(), nested.outputs().begin(), nested.outputs().end());
  for (const Value* value : values) {
    if (named.contains(value) || value->name().empty()) continue;
    if (!read.contains(value->name()) && taken_[&nested].reserve(value->name())) {
      named.insert(value);
    } else if (needsNames) {
      fail("a graph of ", quote(nested.owner()->label()), " would have two values called ", quote(value->name()),
           ", and that operator may depend on the name");
    }
  }
}

// The interface has first choice, then the values that are as the file had them.
void Naming::nameValues(const Graph& graph, ValueSet named, std::span<const std::string_view> pinned) {
  const auto offerOwnName = [&](const Value* value) {
    if (!value->name().empty() && !named.contains(value) && reserve(graph, value->name())) named.insert(value);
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
    if (pinned[i].empty() || !(bearsIt || repeats || reserve(graph, pinned[i]))) continue;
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
    values_[value] = isOmitted(*value) ? "" : claim(graph, value->name().empty() ? "v" : value->name());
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
    if (names[i].empty()) names[i] = unfit.insert(value).second ? (*this)[value] : claim(graph, (*this)[value]);
  }
}

void Naming::nameNodes(const Graph& graph) {
  UniqueNames taken;
  const auto isInNamesake = [&](std::string_view name) { return namesakes_ && namesakes_->contains(name); };
  std::vector<const Node*> displaced;
  for (const bool fromFile : {true, false}) {
    for (const Node* node : graph.nodes()) {
      if (node->source().empty() == fromFile) continue;
      const std::string_view name = node->name();
      if (name.empty() ? !fromFile : isInNamesake(name) || !taken.reserve(name)) displaced.push_back(node);
    }
  }
  for (const Node* node : displaced) {
    const std::string hint = proposedName(*node);
    if (hint.empty()) continue;
    std::string name = taken.claim(hint);
    while (isInNamesake(name)) name = taken.claim(hint);
    nodes_[node] = keep(std::move(name));
  }
}

void Naming::addInnerNames(StringSet& names) const {
  const ViewSet results(outputs(root_).begin(), outputs(root_).end());
  for (const Graph* graph : graphsInScopeOf(root_)) {
    for (const Value* input : graph->inputs()) {
      if (input->isWeight()) names.emplace((*this)[input]);
    }
    for (const Node* node : graph->nodes()) {
      names.emplace((*this)[node]);
      for (const Value* result : node->results()) {
        if (!results.contains((*this)[result])) names.emplace((*this)[result]);
      }
    }
  }
}

bool Naming::isTakenOutside(const Graph& graph, std::string_view name) const {
  if (&graph == &root_) return namesakes_ && namesakes_->contains(name);
  const Graph& outer = graph.owner()->graph();
  const auto taken = taken_.find(&outer);
  return (taken != taken_.end() && taken->second.contains(name)) || isTakenOutside(outer, name);
}

bool Naming::reserve(const Graph& graph, std::string_view name) {
  return !isTakenOutside(graph, name) && taken_[&graph].reserve(name);
}

std::string_view Naming::claim(const Graph& graph, std::string_view hint) {
  std::string name = taken_[&graph].claim(hint);
  while (isTakenOutside(graph, name)) name = taken_[&graph].claim(hint);
  return keep(std::move(name));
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
