// Drives the library for test_onnx.py.
//
//   onnx_tool copy|reencode IN OUT [IN OUT]...   loads and saves
//   onnx_tool describe IN...                     prints each main graph's values as a line of JSON
//   onnx_tool edit NAME IN OUT                   makes one of the edits below

#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>

#include "codecs/json/writer.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

void check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

template <typename T>
T must(absl::StatusOr<T> result) {
  check(result.status());
  return *std::move(result);
}

std::vector<Node*> callsOf(const Model& model, std::string_view op) {
  std::vector<Node*> calls;
  for (const Graph* graph : model.graphs()) {
    for (Node* node : graph->nodes()) {
      if (node->op() == op) calls.push_back(node);
    }
  }
  return calls;
}

/// Puts a call, whose result has neither a name nor a type, in the place of `old`.
void replace(Node* old, std::string_view op, const std::vector<Argument>& arguments) {
  Graph& graph = old->graph();
  const ValueSpec result;
  Node* node = graph.draft(
      {.op = op, .arguments = arguments, .results = {&result, 1}, .origin = &old->origin(), .rule = "test"});
  graph.insert(node, old);
  graph.replaceAllUses(old->result(), node->result());
  graph.erase(old);
}

void reluToLeaky(Model& model) {
  for (Node* relu : callsOf(model, "Relu")) {
    replace(relu, "LeakyRelu",
            {Argument::positional(relu->operands()[0]), Argument::keyword("alpha", Term::integer(2))});
  }
}

void reluToGelu(Model& model) {
  for (Node* relu : callsOf(model, "Relu"))
    replace(relu, "com.microsoft.Gelu", {Argument::positional(relu->operands()[0])});
}

void reluToScale(Model& model) {
  const Tensor three = must(Tensor::fromDoubles(DType::F32, {}, std::vector{3.0}));
  for (Node* relu : callsOf(model, "Relu")) {
    Value* weight = relu->graph().addWeight("scale", three);
    replace(relu, "Mul", {Argument::positional(relu->operands()[0]), Argument::positional(weight)});
  }
}

void doubleMatMulWeights(Model& model) {
  for (const Node* product : callsOf(model, "MatMul")) {
    const Tensor& old = *product->operands()[1]->constant();
    std::vector<double> values = must(old.toDoubles());
    for (double& value : values) value *= 2;
    Graph& graph = product->graph();
    graph.setOperand(product->use(1),
                     graph.addWeight("doubled", must(Tensor::fromDoubles(old.dtype, old.dims, values))));
  }
}

/// Adds, before the first Relu, the last element of three tables of 768 MB that hold the byte 0x40 throughout.
void addHugeWeights(Model& model) {
  constexpr int64_t kCount = int64_t{192} << 20;
  const auto fill = [] { return absl::StatusOr<Bytes>(Bytes(std::string(kCount * 4, 0x40))); };
  const Tensor table{.dtype = DType::F32, .dims = {kCount}, .storage = Storage::deferred(kCount * 4, fill)};
  Graph& graph = model.graph();
  Value* last = graph.addWeight("last", must(Tensor::fromInts(DType::I64, {}, std::vector{kCount - 1})));
  Node* relu = callsOf(model, "Relu").front();
  const auto insert = [&](std::string_view op, Value* a, Value* b) {
    const std::vector arguments = {Argument::positional(a), Argument::positional(b)};
    const ValueSpec result;
    Node* node = graph.draft({.op = op, .arguments = arguments, .results = {&result, 1}});
    graph.insert(node, relu);
    return node->result();
  };
  for (int i = 0; i < 3; ++i) {
    graph.setOperand(relu->use(0),
                     insert("Add", relu->operands()[0], insert("Gather", graph.addWeight("table", table), last)));
  }
}

void bypass(const Model& model, std::string_view op) {
  for (Node* node : callsOf(model, op)) {
    node->graph().replaceAllUses(node->result(), node->operands()[0]);
    node->graph().erase(node);
  }
}

/// Wraps a call without nested graphs in a merged operator.
void merge(Node* node) {
  Graph& body = node->graph().model().createGraph("body");
  std::vector<Argument> inner(node->arguments().begin(), node->arguments().end());
  std::vector<Argument> outer;
  for (Argument& argument : inner) {
    if (const Value* operand = argument.term.asValue()) {
      outer.push_back(argument);
      argument.term = Term::value(body.addInput({operand->name(), &operand->type()}));
    }
  }
  const ValueSpec result{node->result()->name()};
  body.setOutputs(body.append({.op = node->op(),
                               .name = node->name(),
                               .arguments = inner,
                               .results = {&result, 1},
                               .source = node->source()})
                      ->results());
  outer.push_back(Argument::keyword("threshold", Term::floating(0.5)));
  outer.push_back({{}, Passing::Body, Term::graph(body)});
  replace(node, "graphmatch.Block", outer);
}

void mergeCalls(Model& model) {
  for (const std::string_view op : {"Relu", "LeakyRelu", "Add"}) {
    for (Node* node : callsOf(model, op)) merge(node);
  }
}

/// Keeps only the first Relu of the main graph.
void extractRelu(Model& model) {
  Graph& graph = model.graph();
  Node* relu = callsOf(model, "Relu").front();
  const Value* old = relu->operands()[0];
  graph.setOperand(relu->use(0), graph.addInput({old->name(), &old->type()}));
  graph.setOutputs(relu->results());
  for (Node* node = graph.lastNode(); node;) {
    Node* previous = node->previous();
    if (node != relu) graph.erase(node);
    node = previous;
  }
  for (const Value* input : graph.inputs()) {
    if (input->useCount() == 0) graph.erase(input->producer());
  }
}

void nameAllAlike(Model& model) {
  for (Graph* graph : model.graphs()) {
    for (Node* node : graph->nodes()) {
      graph->setName(node, "same");
      for (Value* result : node->results()) {
        if (std::count(model.graph().outputs().begin(), model.graph().outputs().end(), result) == 0)
          graph->setName(result, "x");
      }
    }
  }
}

void edit(const std::string& name, const std::string& in, const std::string& out) {
  const std::map<std::string, std::function<void(Model&)>> edits = {
      {"relu_to_leaky", reluToLeaky},
      {"relu_to_gelu", reluToGelu},
      {"relu_to_scale", reluToScale},
      {"double_weights", doubleMatMulWeights},
      {"add_huge_weights", addHugeWeights},
      {"drop_add", [](Model& model) { bypass(model, "Add"); }},
      {"drop_relu", [](Model& model) { bypass(model, "Relu"); }},
      {"merge", mergeCalls},
      {"extract", extractRelu},
      {"name_alike", nameAllAlike},
  };
  const std::unique_ptr<Model> model = must(loadModel(in));
  edits.at(name)(*model);
  check(saveModel(*model, out));
}

/// As `"name": [dtype, shape or null, bytes in hexadecimal or null]`.
void describe(const Value& value, JsonWriter& json) {
  constexpr uint64_t kMostBytes = 1024;
  const Type& type = value.type();
  json.key(value.name()).beginArray();
  json.value(type.kind == Type::Kind::Other ? "other" : nameOf(type.dtype));
  if (type.shape) {
    json.beginArray();
    for (const Dim& dim : *type.shape) json.value(dim.toString());
    json.endArray();
  } else {
    json.null();
  }
  const Tensor* tensor = value.constant();
  if (tensor && tensor->dtype != DType::String && tensor->byteSize() <= kMostBytes) {
    const Bytes bytes = must(tensor->packedBytes());
    json.value(absl::BytesToHexString({bytes.data(), bytes.size()}));
  } else {
    json.null();
  }
  json.endArray();
}

void describe(const Graph& graph) {
  StringOutput out;
  JsonWriter json(out);
  json.beginObject();
  for (const Value* input : graph.inputs()) describe(*input, json);
  for (const Node* node : graph.nodes()) {
    for (const Value* result : node->results()) describe(*result, json);
  }
  json.endObject();
  std::cout << out.take() << '\n';
}

void run(const std::vector<std::string>& words) {
  const std::string& command = words.at(0);
  if (command == "edit") return edit(words.at(1), words.at(2), words.at(3));
  for (size_t i = 1; i < words.size(); ++i) {
    const std::unique_ptr<Model> model = must(loadModel(words[i]));
    check(model->verify());
    if (command == "describe") {
      describe(model->graph());
    } else {
      check(saveModel(*model, words.at(++i), {.forceReencode = command == "reencode"}));
    }
  }
}

}  // namespace
}  // namespace graphmatch

int main(int argc, char** argv) {
  try {
    graphmatch::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
