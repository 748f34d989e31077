#include "frameworks/tensorflow/read/library.h"

#include <algorithm>

#include "analysis/operators.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/attr_value.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

std::vector<FunctionPort> portsOf(std::string_view function, int number) {
  std::vector<FunctionPort> ports;
  for (const std::string_view port : repeatedField(signatureOfFunction(function), number))
    ports.push_back({textField(port, arg_def::kName), typeOfCode(integerField(port, arg_def::kType))});
  return ports;
}

FunctionResults resultsOfFunction(std::string_view function) {
  FunctionResults results{portsOf(function, op_def::kOutput)};
  for (size_t i = 0; i < results.ports.size(); ++i) results.positions.emplace(results.ports[i].name, i);
  return results;
}

/// Whether the attributes of a call decide its dtypes, the number of its ports or the attributes of its nodes.
bool isGeneric(std::string_view function) {
  for (const int number : {op_def::kInput, op_def::kOutput}) {
    for (const std::string_view port : repeatedField(signatureOfFunction(function), number)) {
      if (integerField(port, arg_def::kType) == 0 || !textField(port, arg_def::kNumberAttribute).empty()) return true;
    }
  }
  if (!findField(signatureOfFunction(function), op_def::kAttribute)) return false;
  const auto refersToAttribute = [](const Entry& attribute) {
    return findField(attribute.value, attr_value::kPlaceholder).has_value();
  };
  return std::ranges::any_of(repeatedField(function, function_def::kNode), [&](std::string_view node) {
    return std::ranges::any_of(mapField(node, node_def::kAttribute), refersToAttribute);
  });
}

/// Its inputs, with the shapes for which the function was traced.
std::vector<FunctionPort> inputsOf(std::string_view function) {
  std::vector<FunctionPort> inputs = portsOf(function, op_def::kInput);
  const auto setShape = [&](size_t position, const std::optional<Shape>& shape) {
    if (position < inputs.size() && inputs[position].type.isTensor() && shape) inputs[position].type.shape = shape;
  };
  const std::vector<Entry> attributes = mapField(function, function_def::kAttribute);
  const std::vector<std::optional<Shape>> shapes = shapesInList(findEntry(attributes, "_input_shapes").value_or(""));
  for (size_t position = 0; position < shapes.size(); ++position) setShape(position, shapes[position]);
  for (const std::string_view pair : repeatedField(function, function_def::kArgumentAttributes)) {
    const std::vector<Entry> notes = mapField(contentOf(pair, entry::kValue), 1);
    for (const std::optional<Shape>& shape : shapesInList(findEntry(notes, kOutputShapes).value_or("")))
      setShape(static_cast<size_t>(integerField(pair, entry::kKey)), shape);
  }
  return inputs;
}

std::vector<Argument> outputsOf(std::string_view function, const GraphReader& reader, ReadState& state) {
  const auto valueOf = [&](std::string_view name, std::string_view edge) {
    Value* value = reader.valueAt(Edge::parse(edge));
    if (!value) fail("nothing in it is called ", quote(edge), ", which is to be its output ", quote(name));
    return value;
  };
  std::vector<Argument> outputs;
  const std::vector<Entry> returned = mapField(function, function_def::kReturn);
  for (const FunctionPort& port : state.functionResults.at(nameOfFunction(function)).ports) {
    Value* value = valueOf(port.name, findEntry(returned, port.name).value_or(""));
    if (value->type().kind == Type::Kind::None) fail("its output ", quote(port.name), " is a node without results");
    if (value->type().kind == Type::Kind::Unknown) value->producer()->graph().setType(value, port.type);
    outputs.push_back(Argument::positional(value));
  }
  for (const auto& [name, node] : mapField(function, function_def::kControlReturn))
    outputs.push_back(waitFor(valueOf(name, node), name));
  return outputs;
}

void readFunction(std::string_view function, ReadState& state) {
  Graph& graph = state.model.createGraph(nameOfFunction(function), function);
  std::vector<Edge> mentions;
  for (const Entry& output : mapField(function, function_def::kReturn)) mentions.push_back(Edge::parse(output.value));
  const std::vector<FunctionPort> inputs = inputsOf(function);

  const GraphReader reader(state, graph, inputs, state.nodesIn(function, function_def::kNode), mentions);
  std::vector<Argument> outputs = outputsOf(function, reader, state);
  graph.setArguments(graph.returnNode(), outputs);
  // A call runs the nodes that have state, whether or not anything needs them.
  for (const Node* node : graph.nodes()) {
    const Signature* signature = state.signatureOf(node->op());
    const bool acts = !signature || signature->stateful || signature->asserts;
    if (acts && isUnread(*node) && steeringOf(node->op()) == Steering::None) outputs.push_back(waitFor(node->result()));
  }
  graph.setArguments(graph.returnNode(), outputs);
  state.model.addFunction(graph);
}

}  // namespace

void readLibrary(ReadState& state) {
  std::vector<std::string_view> functions;
  ViewSet names;
  for (const std::string_view part : repeatedField(state.file.graphDef, graph_def::kLibrary)) {
    for (const std::string_view function : repeatedField(part, library::kFunction)) {
      const std::string_view name = nameOfFunction(function);

      if (!names.insert(name).second) fail("two functions are called ", quote(name));
      state.file.operators.insert(name);
      if (name.empty() || state.signatureOf(name) || isGeneric(function)) {
        state.file.hidesCalls = true;
        continue;
      }
      state.functionResults[name] = resultsOfFunction(function);
      state.file.functions.insert(name);
      functions.push_back(function);
    }
  }
  for (const std::string_view function : functions)
    inContext([&] { return cat("function ", quote(nameOfFunction(function))); },
              [&] { readFunction(function, state); });
}

}  // namespace graphmatch::tensorflow
