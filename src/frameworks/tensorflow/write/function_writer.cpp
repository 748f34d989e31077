#include "frameworks/tensorflow/write/function_writer.h"

#include <algorithm>
#include <functional>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/file/attr_value.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

constexpr std::string_view kOutputPrefix = "output_";

std::vector<std::string> numberedNames(std::string_view prefix, size_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (size_t i = 0; i < count; ++i) names.push_back(cat(prefix, i));
  return names;
}

std::vector<std::string> portNamesIn(std::string_view function, int side) {
  std::vector<std::string> names;
  for (const std::string_view port : repeatedField(signatureOfFunction(function), side))
    names.emplace_back(textField(port, arg_def::kName));
  return names;
}

void addPort(Rope& signature, int side, std::string_view name, const Value& value) {
  Rope port;
  port.addText(arg_def::kName, name);
  port.addInteger(arg_def::kType, dtypeCodeOf(value));
  signature.addMessage(side, std::move(port));
}

void addTextEntry(Rope& message, int number, std::string_view key, std::string_view text) {
  Rope value;
  value.append(text);
  addEntry(message, number, key, std::move(value));
}

/// The outputs of a function, as its file has them.
struct FunctionOutputs {
  std::vector<const Value*> results;
  std::vector<Argument> mustRun;  ///< One without a name goes by that of its node.
};

FunctionOutputs outputsOfFunction(const Graph& graph) {
  FunctionOutputs outputs;
  for (const Argument& output : graph.returnNode()->arguments()) {
    if (!output.term.asValue()) fail("an output of a function must be a tensor");
    if (output.passing != Passing::After) {
      outputs.results.push_back(output.term.asValue());
    } else if (!output.name.empty()) {
      outputs.mustRun.push_back(output);
    }
  }
  return outputs;
}

/// A control edge from a call waits only for the nodes that must run. So each result that is waited for is one of them.
FunctionOutputs outputsOfMerged(const Node& merged) {
  FunctionOutputs outputs;
  for (const Value* result : merged.results()) {
    Value* inner = merged.body()->outputs()[result->index()];
    if (hasPort(*result)) outputs.results.push_back(inner);
    if (isAwaited(*result) || isToken(*result)) outputs.mustRun.push_back(waitFor(inner));
  }
  return outputs;
}

/// A FunctionDef with the nodes of `writer`. It adds the control outputs to `signature`.
Rope assembleFunction(Rope signature, GraphWriter& writer, const FunctionOutputs& outputs,
                      std::span<const std::string> outputNames) {
  if (outputs.results.size() != outputNames.size()) fail("a function of the file cannot gain or lose an output");
  Rope returns;
  for (size_t i = 0; i < outputNames.size(); ++i)
    addTextEntry(returns, function_def::kReturn, outputNames[i], writer.edgeTo(*outputs.results[i]));
  ViewSet nodes;
  UniqueNames names;
  for (const Argument& output : outputs.mustRun) {
    const std::string& node = writer.nameOf(*output.term.asValue()->producer());
    if (!nodes.insert(node).second) continue;
    const std::string name = names.claim(output.name.empty() ? node : output.name);
    signature.addText(op_def::kControlOutput, name);
    addTextEntry(returns, function_def::kControlReturn, name, node);
  }
  Rope function;
  function.addMessage(function_def::kSignature, std::move(signature));
  function.append(writer.take());
  function.append(std::move(returns));
  return function;
}

void declareParams(Rope& signature, const Node& merged, bool withDefaults) {
  for (const Argument& argument : merged.arguments()) {
    if (argument.passing != Passing::Keyword || argument.term.isNone()) continue;
    Rope attribute;
    attribute.addText(attr_def::kName, argument.name);
    attribute.addText(attr_def::kType, typeOfAttribute(argument.term));
    // Without one, TensorFlow logs an error for each function that it looks into.
    if (withDefaults) attribute.addMessage(attr_def::kDefault, encodeAttribute(argument.term, nullptr));
    signature.addMessage(op_def::kAttribute, std::move(attribute));
  }
}

/// The function of the body of a merged operator, or of a graph that was added through the library.
Rope encodeNewFunction(const Graph& graph, std::string_view name, NodeNaming::Place place, WriteState& state) {
  const Node* merged = graph.owner();
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, std::mem_fn(&Value::isWeight));
  const std::vector<std::string> inputNames =
      numberedNames("input_", merged ? readOperandsOf(*merged).size() : inputs.size());
  const FunctionOutputs outputs = merged ? outputsOfMerged(*merged) : outputsOfFunction(graph);
  const std::vector<std::string> outputNames = numberedNames(kOutputPrefix, outputs.results.size());

  Rope signature;
  signature.addText(op_def::kName, name);
  for (size_t i = 0; i < inputNames.size(); ++i) addPort(signature, op_def::kInput, inputNames[i], *inputs[i]);
  for (size_t i = 0; i < outputNames.size(); ++i)
    addPort(signature, op_def::kOutput, outputNames[i], *outputs.results[i]);
  if (merged) declareParams(signature, *merged, place != NodeNaming::Place::Anonymous);
  const auto isPure = [&](const Node* node) { return state.operators.effectsOf(*node).pure(); };
  if (!std::all_of(graph.nodes().begin(), graph.nodes().end(), isPure)) signature.addInteger(op_def::kIsStateful, 1);
  GraphWriter writer(state, graph, place, inputNames);
  return assembleFunction(std::move(signature), writer, outputs, outputNames);
}

Rope encodeFunction(const Graph& graph, WriteState& state) {
  const std::string_view source = graph.source();
  if (source.empty()) return encodeNewFunction(graph, graph.name(), NodeNaming::Place::Function, state);
  if (!graph.edited() && !state.reencodes) return Rope::borrowing(source);
  const std::vector<std::string> inputNames = portNamesIn(source, op_def::kInput);
  const std::vector<Value*> inputs = graph.inputs();
  if (std::ranges::count(inputs, Role::Input, &Value::role) != std::ssize(inputNames))
    fail("a function of the file cannot gain or lose an input");
  Rope signature;
  signature.carry(signatureOfFunction(source), {op_def::kControlOutput});
  GraphWriter writer(state, graph, NodeNaming::Place::Function, inputNames);
  Rope function = assembleFunction(std::move(signature), writer, outputsOfFunction(graph), outputNamesOf(graph));
  function.carry(source,
                 {function_def::kSignature, function_def::kNode, function_def::kReturn, function_def::kControlReturn});
  return function;
}

/// Whether a function of the file that the model no longer has is written all the same.
bool isCopied(std::string_view name, const WriteState& state) {
  return state.file.hidesCalls || !state.file.functions.contains(name);
}

}  // namespace

std::string nameOfMergedOutput(size_t port) { return cat(kOutputPrefix, port); }

std::vector<std::string> outputNamesOf(const Graph& function) {
  if (!function.source().empty()) return portNamesIn(function.source(), op_def::kOutput);
  return numberedNames(kOutputPrefix, function.outputs().size());
}

std::string functionOfMerged(const Node& merged, WriteState& state) {
  const auto encode = [&](std::string_view name, NodeNaming::Place place) {
    const auto context = [&] { return cat("the merged operator ", quote(merged.label())); };
    return inContext(context, [&] { return encodeNewFunction(*merged.body(), name, place, state); });
  };
  // Without names, the encodings of two bodies are equal if the bodies are.
  const std::string form = encode(merged.op(), NodeNaming::Place::Anonymous).flatten();
  if (const auto known = state.functionsByForm.find(form); known != state.functionsByForm.end()) return known->second;
  std::string name = state.functionNames.claim(merged.op());
  while (state.file.operators.contains(name) || isBuiltinOperator(Dialect::Tensorflow, name) ||
         state.operators.functionNamed(name))
    name = state.functionNames.claim(merged.op());
  Rope function = encode(name, NodeNaming::Place::Function);
  state.mergedFunctions.addMessage(library::kFunction, std::move(function));
  state.functionsByForm[form] = name;
  return name;
}

Rope encodeLibrary(WriteState& state) {
  Rope message;
  ViewSet written;
  for (const Graph* function : state.model.functions()) {
    const auto context = [&] { return cat("function ", quote(function->name())); };
    message.addMessage(library::kFunction, inContext(context, [&] { return encodeFunction(*function, state); }));
    written.insert(function->name());
  }
  message.append(std::move(state.mergedFunctions));
  const auto isGone = [&](std::string_view name) { return !written.contains(name) && !isCopied(name, state); };
  for (const std::string_view part : repeatedField(state.file.graphDef, graph_def::kLibrary)) {
    for (const Field& field : Fields(part)) {
      bool stays = true;
      if (field.number == library::kFunction) {
        const std::string_view name = nameOfFunction(field.bytes());
        stays = !written.contains(name) && isCopied(name, state);
      } else if (field.number == library::kGradient || field.number == library::kRegisteredGradient) {
        stays = !isGone(textField(field.bytes(), 1)) && !isGone(textField(field.bytes(), 2));
      }
      if (stays) message.borrow(field.whole);
    }
  }
  return message;
}

}  // namespace graphmatch::tensorflow
