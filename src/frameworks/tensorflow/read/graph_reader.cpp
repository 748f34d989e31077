#include "frameworks/tensorflow/read/graph_reader.h"

#include <algorithm>
#include <deque>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/attr_value.h"
#include "frameworks/tensorflow/file/tensor_proto.h"
#include "frameworks/tensorflow/read/arguments.h"
#include "ir/names.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

// Up to this version, a Placeholder could not tell a scalar from an unknown shape.
constexpr int64_t kLastVersionWithoutScalars = 21;

constexpr size_t kMostNamedPorts = 1'000;

std::vector<NodeDef> withInputsFirst(std::span<const FunctionPort> inputs, std::vector<NodeDef> nodes) {
  std::vector<NodeDef> all;
  for (const FunctionPort& input : inputs) all.push_back({.name = input.name});
  std::move(nodes.begin(), nodes.end(), std::back_inserter(all));
  return all;
}

Type typeInDtypeAttribute(const NodeDef& def) {
  return typeOfCode(integerField(def.attribute("dtype").value_or(""), attr_value::kType));
}

Type typeOfPlaceholder(const NodeDef& def, int64_t producer) {
  Type type = typeInDtypeAttribute(def);
  const std::optional<std::string_view> shape = def.attribute("shape");
  if (type.isTensor() && shape) type.shape = readShape(contentOf(*shape, attr_value::kShape));
  if (type.shape == Shape() && producer <= kLastVersionWithoutScalars) type.shape.reset();
  return type;
}

}  // namespace

GraphReader::GraphReader(ReadState& state, Graph& graph, std::span<const FunctionPort> inputs,
                         std::vector<NodeDef> nodes, std::span<const Edge> mentions)
    : state_(state),
      graph_(graph),
      wiring_(withInputsFirst(inputs, std::move(nodes))),
      results_(wiring_.nodes().size()) {
  for (size_t i = 0; i < inputs.size(); ++i)
    results_[i].node = graph.addInput({inputs[i].name, state.model.intern(inputs[i].type)})->producer();
  for (size_t i = inputs.size(); i < results_.size(); ++i) {
    const std::string_view op = wiring_.nodes()[i].def.op;
    results_[i].isUnknown = !state.signatureOf(op) && !state.functionResults.contains(op);
  }
  for (const WiredNode& node : wiring_.nodes()) {
    for (const WiredNode::Link& link : node.links) noteMention(link.node, link.edge);
  }
  for (const Edge& edge : mentions) {
    if (const std::optional<size_t> position = wiring_.find(edge.node)) noteMention(*position, edge);
  }
  // Inputs keep the order of the file, whatever reads them first.
  for (size_t i = inputs.size(); i < results_.size(); ++i) {
    if (wiring_.nodes()[i].def.op == "Placeholder" && wiring_.nodes()[i].links.empty()) read(i);
  }
  for (const size_t position : wiring_.order()) {
    if (!results_[position].node) read(position);
  }
}

void GraphReader::noteMention(size_t position, const Edge& edge) {
  Results& results = results_[position];
  if (!results.isUnknown || edge.isControl) return;
  if (edge.output.empty()) {
    results.impliedCount = std::max(results.impliedCount, edge.index + 1);
  } else if (std::ranges::count(results.namedPorts, edge) == 0) {
    if (results.namedPorts.size() == kMostNamedPorts)
      wiring_.nodes()[position].def.fail("an unknown operator has more than ", kMostNamedPorts, " results");
    results.namedPorts.push_back(edge);
  }
}

Value* GraphReader::valueAt(const Edge& edge) const {
  const std::optional<size_t> position = wiring_.find(edge.node);
  return position ? valueAt(*position, edge) : nullptr;
}

/// The port that `edge` means among all results of its node; absent if it has no result of that name.
std::optional<size_t> GraphReader::portAt(const Results& results, const Edge& edge) const {
  if (edge.output.empty() || !results.node->isCall()) return edge.index;
  if (results.isUnknown) return std::ranges::find(results.namedPorts, edge) - results.namedPorts.begin();
  if (const auto function = state_.functionResults.find(results.node->op()); function != state_.functionResults.end()) {
    const auto port = function->second.positions.find(edge.output);
    if (port == function->second.positions.end() || edge.index > 0) return std::nullopt;
    return port->second;
  }
  const auto group = std::ranges::find(results.groups, edge.output, &Results::Group::name);
  if (group == results.groups.end() || edge.index >= group->count) return std::nullopt;
  return group->first + edge.index;
}

Value* GraphReader::valueAt(size_t position, const Edge& edge) const {
  const Results& results = results_[position];
  const std::optional<size_t> port = portAt(results, edge);
  return port && *port < results.node->results().size() ? results.node->result(*port) : nullptr;
}

std::vector<Node*> GraphReader::nodesInFileOrder() const {
  std::vector<Node*> nodes;
  nodes.reserve(results_.size());
  for (const Results& results : results_) nodes.push_back(results.node);
  return nodes;
}

/// A Placeholder is an input and a Const is a weight, unless they wait for something. Null for any other node.
Value* GraphReader::readAsInput(const WiredNode& node) {
  const NodeDef& def = node.def;
  Model& model = state_.model;
  if (!node.links.empty()) return nullptr;
  if (def.op == "Placeholder" && &graph_ == &model.graph())
    return graph_.addInput({def.name, model.intern(typeOfPlaceholder(def, state_.producer)), def.bytes});
  if (def.op != "Const") return nullptr;
  const std::optional<Tensor> content = contentOfConstant(def, state_.file.binary);
  if (!content) return nullptr;
  return graph_.addInput({def.name, model.intern(content->type()), def.bytes}, Role::Constant,
                         {def.name, &*content, true});
}

/// As far as the node states them. Inference does the rest.
std::vector<Type> GraphReader::typesOfResults(const WiredNode& node, const Signature* signature, Results& results) {
  std::vector<Type> types;
  if (signature) {
    for (const ResultSignature& result : signature->results) {
      const size_t count = result.isList ? lengthOfResults(node.def, *signature, result.lengthVariable) : 1;
      state_.counter.addVariadicResults(node.def.name, count);
      results.groups.push_back({result.name, types.size(), count});
      types.resize(types.size() + count);
    }
  } else if (results.isUnknown) {
    const size_t count = std::max(results.impliedCount, results.namedPorts.size());
    state_.counter.addVariadicResults(node.def.name, count);
    types.resize(count);
  } else {
    const std::vector<FunctionPort>& ports = state_.functionResults.at(node.def.op).ports;
    state_.counter.addVariadicResults(node.def.name, ports.size());
    for (const FunctionPort& port : ports) types.push_back(port.type);
  }
  const std::vector<std::optional<Shape>> stated = shapesInList(node.def.attribute(kOutputShapes).value_or(""));
  for (size_t i = 0; i < std::min(stated.size(), types.size()); ++i) {
    if (stated[i] && types[i].kind != Type::Kind::Other) types[i] = Type::tensor(types[i].dtype, stated[i]);
  }
  if (types.empty()) types.push_back({.kind = Type::Kind::None});
  return types;
}

void GraphReader::read(size_t position) {
  const WiredNode& node = wiring_.nodes()[position];
  Results& results = results_[position];
  const absl::Status status = guarded([&] {
    if (Value* input = readAsInput(node)) {
      results.node = input->producer();
    } else {
      readCall(node, results);
    }
    return absl::OkStatus();
  });
  if (!status.ok()) failWith(node.def.blamed(status));
}

void GraphReader::readCall(const WiredNode& node, Results& results) {
  const NodeDef& def = node.def;
  std::vector<Value*> operands;
  std::vector<Argument> waits;
  for (const auto& [source, edge] : node.links) {
    Value* value = valueAt(source, edge);
    if (!value || (isToken(*value) && !edge.isControl))
      fail(quote(edge.node), " has no result ", printable(edge.output), edge.output.empty() ? "" : ":", edge.index);
    if (edge.isControl) {
      waits.push_back(waitFor(value));
    } else {
      operands.push_back(value);
    }
  }
  for (const WiredNode::LoopWait& wait : node.loopWaits)
    waits.push_back(waitFor(results_[wait.node].node->result(), wait.name));

  const Signature* signature = state_.signatureOf(def.op);
  ArgumentReader reader(def, signature, state_.file);
  std::vector<Argument> arguments = reader.argumentsWith(operands);
  arguments.insert(arguments.end(), waits.begin(), waits.end());

  std::deque<std::string> names;
  std::vector<ValueSpec> specs;
  for (const Type& type : typesOfResults(node, signature, results)) {
    const size_t port = specs.size();
    specs.push_back({port == 0 ? def.name : names.emplace_back(cat(def.name, ':', port)), state_.model.intern(type)});
    if (port >= results.namedPorts.size()) continue;
    const Edge& named = results.namedPorts[port];
    specs.back().source = state_.model.intern(cat(named.output, ':', named.index));
  }
  const Origin* origin =
      state_.model.intern(Origin{.scope = scopeOfPath(state_.model, def.name), .metadata = def.device});
  results.node =
      graph_.append({.op = def.op, .arguments = arguments, .results = specs, .origin = origin, .source = def.bytes});
  if (signature) learnFromAttributes(*results.node, def, *signature);
}

/// The attributes of a call tell what an unknown operator gave it, and what a constant holds.
void GraphReader::learnFromAttributes(const Node& call, const NodeDef& def, const Signature& signature) {
  if (def.op == "Const") {
    const std::optional<Tensor> content = contentOfConstant(def, state_.file.binary);
    graph_.setType(call.result(), content ? content->type() : typeInDtypeAttribute(def));
    if (content) graph_.setStored(call.result(), {.tensor = &*content, .constant = true});
  }
  const auto isOfUnknown = [&](const Value* operand) {
    const std::string_view op = operand->producer()->op();
    return operand->producer()->isCall() && !state_.signatureOf(op) && !codeOfType(operand->type());
  };
  if (std::ranges::none_of(readOperandsOf(call), isOfUnknown)) return;
  const std::vector<std::vector<Value*>> operands = operandsByParameter(call, signature);
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::vector<Type> types = statedTypesOf(def, signature.parameters[i], operands[i].size());
    for (size_t item = 0; item < types.size(); ++item) {
      Type type = types[item];
      if (type.isTensor()) type.shape = operands[i][item]->type().shape;
      if (isOfUnknown(operands[i][item]) && codeOfType(type)) graph_.setType(operands[i][item], type);
    }
  }
}

}  // namespace graphmatch::tensorflow
