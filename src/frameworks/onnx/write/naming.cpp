#include "frameworks/onnx/write/naming.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/onnx/dialect/operands.h"
#include "frameworks/onnx/dialect/runtime_limits.h"
#include "frameworks/onnx/file/node_origin.h"

namespace graphmatch::onnx {
namespace {

std::vector<const Value*> capturedOperands(const Node& node) {
  std::vector<const Value*> values = valuesPassed(node, Passing::Captured);
  std::erase(values, nullptr);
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
  const std::vector<Value*> inputs = passedInputs(graph);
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

// Gives each input that stands for an outer value the name of that value, and returns those inputs.
Naming::ValueSet Naming::nameCaptures(const Graph& graph) {
  const std::vector<Value*> inner = capturedInputs(graph);
  if (inner.empty()) return {};
  const std::vector<const Value*> outer = capturedOperands(*graph.owner());
  for (size_t i = 0; i < inner.size(); ++i) {
    if (const std::string_view name = (*this)[outer[i]]; name != inner[i]->name()) values_[inner[i]] = name;
  }
  return {inner.begin(), inner.end()};
}

// Lets the inputs of a nested graph keep their names, even where one hides an outer value that the graph does not read.
// If the owner finds its graphs' outputs by name, they keep theirs too.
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

// Values keep their own names where they can. Inputs have the first choice, then outputs, then unedited values.
// `named` are those that have a name already.
void Naming::nameValues(const Graph& graph, ValueSet named, std::span<const std::string_view> pinned) {
  const auto offerOwnName = [&](const Value* value) {
    if (!value->name().empty() && !named.contains(value) && reserve(graph, value->name())) named.insert(value);
  };
  std::vector<Value*> values = graph.inputs();
  for (const Value* input : values) {
    if (!input->constant()) offerOwnName(input);
  }
  pinOutputs(graph, pinned, named);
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

// Gives each output its pinned name if that is to be had. A result then takes that name too, which spares an Identity.
void Naming::pinOutputs(const Graph& graph, std::span<const std::string_view> pinned, ValueSet& named) {
  ViewMap<const Value*> holders;
  for (size_t i = 0; i < pinned.size(); ++i) {
    const std::string_view name = pinned[i];
    if (name.empty()) continue;
    const Value* value = graph.outputs()[i];
    const bool hasItAlready = named.contains(value) && (*this)[value] == name;
    const bool repeatsOutput = holders.contains(name) && holders[name] == value;
    if (!hasItAlready && !repeatsOutput && !reserve(graph, name)) continue;
    outputs_[&graph][i] = name;
    holders[name] = value;

    const bool mayTakeIt = value->role() == Role::Result || value->name() == name;
    if (!mayTakeIt || named.contains(value)) continue;
    named.insert(value);
    if (value->name() != name) values_[value] = name;
  }
}

// Names the outputs that are not pinned. A value that is `unfit`, or is an output already, gets a second name for it.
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
      if (name.empty() && fromFile) continue;
      const bool keepsName = !name.empty() && !isInNamesake(name) && taken.reserve(name);
      if (!keepsName) displaced.push_back(node);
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
