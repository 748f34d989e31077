#include "frameworks/onnx/read/graph_scanner.h"

#include <cstdint>

#include "base/failure.h"
#include "base/string_map.h"
#include "frameworks/onnx/file/attribute.h"
#include "frameworks/onnx/read/tensor_reader.h"

namespace graphmatch::onnx {
namespace {

// Each nested graph of a node gets an input for every capture of that node, so a small file could ask for very many.
constexpr size_t kMostCapturedInputs = 1'000'000;

/// Finds a graph's free names and sorts its nodes.
class NameResolver {
 public:
  NameResolver(ScannedGraph& graph, std::optional<std::string_view>& definedTwice)
      : graph_(graph), definedTwice_(definedTwice) {}

  void run() {
    for (const ScannedGraph::Item& input : graph_.inputs) define(input.name, kNoNode);
    for (const ScannedGraph::Item& initializer : graph_.initializers) producers_.emplace(initializer.name, kNoNode);
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      for (const Field& field : Fields(graph_.nodes[i].message)) {
        if (field.number == pb::Node::kOutputFieldNumber && !field.bytes().empty()) define(field.bytes(), i);
      }
    }
    bool sorted = true;
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      forEachProducer(i, [&](size_t producer) { sorted = sorted && producer < i; });
    }
    for (const ScannedGraph::Item& output : graph_.outputs) resolve(output.name);
    if (!sorted) sort();
  }

 private:
  static constexpr size_t kNoNode = SIZE_MAX;
  enum class Mark : uint8_t { Unseen, Open, Placed };

  void define(std::string_view name, size_t node) {
    if (!producers_.emplace(name, node).second && !definedTwice_) definedTwice_ = name;
  }

  /// The node that defines `name`, or kNoNode. A name that nothing defines is noted as free.
  size_t resolve(std::string_view name) {
    const auto [entry, isFree] = producers_.emplace(name, kNoNode);
    if (isFree) graph_.freeNames.push_back(name);
    return entry->second;
  }

  template <typename Visit>
  void forEachProducer(size_t node, const Visit& visit) {
    const auto read = [&](std::string_view name) {
      if (name.empty()) return;
      if (const size_t producer = resolve(name); producer != kNoNode) visit(producer);
    };
    for (const Field& field : Fields(graph_.nodes[node].message)) {
      if (field.number == pb::Node::kInputFieldNumber) read(field.bytes());
    }
    for (const std::string_view name : graph_.nodes[node].captures) read(name);
  }

  /// Depth first, so that a node moves only as far as a user needs it to.
  void sort() {
    std::vector<Mark> marks(graph_.nodes.size(), Mark::Unseen);
    std::vector<ScannedNode> placed;
    std::vector<size_t> stack;
    for (size_t i = graph_.nodes.size(); i-- > 0;) stack.push_back(i);
    while (!stack.empty()) {
      const size_t node = stack.back();
      if (marks[node] == Mark::Unseen) {
        marks[node] = Mark::Open;
        forEachProducer(node, [&](size_t producer) {
          if (marks[producer] == Mark::Open) failCycle(producer);
          if (marks[producer] == Mark::Unseen) stack.push_back(producer);
        });
        continue;
      }
      if (marks[node] == Mark::Open) placed.push_back(std::move(graph_.nodes[node]));
      marks[node] = Mark::Placed;
      stack.pop_back();
    }
    graph_.nodes = std::move(placed);
  }

  [[noreturn]] void failCycle(size_t node) const {
    fail("the graph has a cycle through ", quote(textField(graph_.nodes[node].message, pb::Node::kOutputFieldNumber)));
  }

  ScannedGraph& graph_;
  std::optional<std::string_view>& definedTwice_;
  ViewMap<size_t> producers_;
};

}  // namespace

ScannedGraph GraphScanner::graph(std::string_view message) {
  ScannedGraph graph{.message = message};
  const auto declared = [](std::string_view bytes) { return ScannedGraph::Item{declaredName(bytes), bytes}; };
  for (const Field& field : Fields(message)) {
    switch (field.number) {
      case pb::Graph::kNodeFieldNumber: graph.nodes.push_back(node(field.bytes())); break;
      case pb::Graph::kInputFieldNumber: graph.inputs.push_back(declared(field.bytes())); break;
      case pb::Graph::kOutputFieldNumber: graph.outputs.push_back(declared(field.bytes())); break;
      case pb::Graph::kValueInfoFieldNumber: graph.valueInfos.push_back(field.bytes()); break;
      case pb::Graph::kInitializerFieldNumber:
        graph.initializers.push_back({tensorName(field.bytes()), field.bytes()});
        break;
      case pb::Graph::kSparseInitializerFieldNumber:
        graph.initializers.push_back({sparseTensorName(field.bytes()), field.bytes(), true});
        break;
      default: break;
    }
  }
  NameResolver(graph, definedTwice_).run();
  return graph;
}

ScannedGraph GraphScanner::function(std::string_view message) {
  ScannedGraph graph{.message = message};
  for (const Field& field : Fields(message)) {
    switch (field.number) {
      case pb::Function::kNodeFieldNumber: graph.nodes.push_back(node(field.bytes())); break;
      case pb::Function::kInputFieldNumber: graph.inputs.push_back({field.bytes()}); break;
      case pb::Function::kOutputFieldNumber: graph.outputs.push_back({field.bytes()}); break;
      case pb::Function::kValueInfoFieldNumber: graph.valueInfos.push_back(field.bytes()); break;
      default: break;
    }
  }
  NameResolver(graph, definedTwice_).run();
  return graph;
}

ScannedNode GraphScanner::node(std::string_view message) {
  ScannedNode node{.message = message};
  bool typed = false;
  for (const Field& field : Fields(message)) {
    if (field.number == pb::Node::kTypeFieldNumber) typed = !field.bytes().empty();
    if (field.number != pb::Node::kAttributeFieldNumber) continue;
    const AttributeView attribute(field.bytes());
    if (itemOf(attribute.kind) != AttributeKind::Graph) continue;
    for (const std::string_view part : attribute.parts()) node.graphs.push_back(graph(part));
  }
  if (!typed) fail("the node ", quote(textField(message, pb::Node::kNameFieldNumber)), " has no operator");
  ViewSet seen;
  for (const ScannedGraph& nested : node.graphs) {
    for (const std::string_view name : nested.freeNames) {
      if (seen.insert(name).second) node.captures.push_back(name);
    }
  }
  capturedInputs_ += node.graphs.size() * (node.captures.size() + 1);
  if (capturedInputs_ > kMostCapturedInputs) {
    failWith(overLimit("there are more than ", kMostCapturedInputs, " nested graphs and outer values in them"));
  }
  return node;
}

}  // namespace graphmatch::onnx
