#include "views/dot/dot.h"

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "base/text.h"
#include "ir/waiting.h"
#include "views/appearance.h"
#include "views/dot/labels.h"

namespace graphmatch::dot {
namespace {

constexpr std::string_view kPreamble = R"(digraph model {
  graph [fontname="Helvetica", fontsize=10, fontcolor="#5f6368", labeljust=l]
  graph [compound=true, newrank=true, nodesep=0.25, ranksep=0.3]
  node [fontname="Helvetica", fontsize=11, shape=box, margin="0.12,0.06", height=0.3]
  node [style="rounded,filled", color="#80868b", fillcolor=white]
  edge [fontname="Helvetica", fontsize=9, fontcolor="#5f6368", color="#80868b", arrowsize=0.6]
)";
constexpr std::string_view kModuleStyle = R"(style="rounded,filled"; color="#dadce0"; fillcolor="#5f63680a")";
constexpr std::string_view kNestedStyle = R"(style="rounded,dashed"; color="#80868b")";
constexpr std::string_view kTerminalStyle = R"(, fillcolor="#e8f0fe", color="#669df6")";
constexpr std::string_view kWeightStyle = R"(, style=filled, fontsize=9, fillcolor="#f1f3f4", color="#dadce0")";

/// The nodes of one graph by module. The root is first, and every module precedes those inside it.
struct Module {
  std::string_view name;
  std::vector<const Node*> nodes;
  std::vector<size_t> children;
};

std::vector<Module> modulesOf(const Graph& graph) {
  std::vector<Module> modules(1);
  absl::flat_hash_map<std::pair<size_t, std::string_view>, size_t> childByName;
  ViewMap<size_t> byPath;
  const auto place = [&](const Node* node) {
    const auto [entry, isNewPath] = byPath.try_emplace(modulePathOf(*node), 0);
    size_t& index = entry->second;
    if (isNewPath) {
      for (const std::string_view level : moduleLevels(graph.model().info().dialect, entry->first)) {
        const auto [child, isNew] = childByName.try_emplace({index, level}, modules.size());
        if (isNew) {
          modules[index].children.push_back(child->second);
          modules.push_back({.name = level});
        }
        index = child->second;
      }
    }
    modules[index].nodes.push_back(node);
  };
  for (const Value* input : graph.inputs()) place(input->producer());
  for (const Node* node : graph.nodes()) place(node);
  return modules;
}

/// Nodes are `n<id>`, so that no text from the model is ever anything but a label.
class DotWriter {
 public:
  DotWriter(const ViewOptions& options, Output& out) : highlights_(options), out_(out) {}

  void write(const Model& model) {
    out_.write(kPreamble);
    writeGraph(model.graph());
    for (const Graph* function : model.functions()) writeFramed(*function, function->name());
    for (const Graph* graph : model.graphs()) {
      for (const Node* node : graph->nodes()) {
        if (node->hasSubgraphs()) writeNested(*node);
      }
    }
    out_.write("}\n");
  }

 private:
  void writeNested(const Node& owner) {
    for (const Argument& argument : owner.arguments()) {
      const std::string_view title = argument.passing == Passing::Body ? owner.op() : argument.name;
      forEachLeaf(argument.term, [&](const Term& leaf) {
        if (const Graph* graph = leaf.asGraph()) writeFramed(*graph, title.empty() ? graph->name() : title);
      });
    }
  }

  /// A nested graph or a function stands beside the main graph, and a dashed line leads to it from its owner.
  void writeFramed(const Graph& graph, std::string_view title) {
    const std::string cluster = openCluster(title, kNestedStyle);
    writeGraph(graph);
    closeCluster();
    if (!graph.owner()) return;
    const std::vector<Value*> inputs = graph.inputs();
    const Node* entry = inputs.empty() ? graph.firstNode() : inputs.front()->producer();
    if (entry) line('n', graph.owner()->id(), " -> n", entry->id(), " [style=dashed, lhead=", cluster, ']');
  }

  void writeGraph(const Graph& graph) {
    writeModule(modulesOf(graph), 0);
    for (const Node* node : graph.nodes()) {
      for (const Value* operand : readOperandsOf(*node)) writeEdge(*operand, cat('n', node->id()));
      for (const Value* awaited : awaitedBy(*node))
        line('n', awaited->producer()->id(), " -> n", node->id(), " [style=dotted]");
    }
    for (size_t i = 0; i < readOperandsOf(*graph.returnNode()).size(); ++i) {
      const Value& output = *graph.outputs()[i];
      const std::string name = cat('n', graph.returnNode()->id(), '_', i);
      line(name, " [label=<", htmlText(output.name().empty() ? "output" : output.name()), '>', kTerminalStyle, ']');
      writeEdge(output, name);
    }
  }

  void writeModule(const std::vector<Module>& modules, size_t index) {
    for (const Node* node : modules[index].nodes) writeNode(*node);
    for (const size_t child : modules[index].children) {
      openCluster(modules[child].name, kModuleStyle);
      writeModule(modules, child);
      closeCluster();
    }
  }

  void writeNode(const Node& node) {
    std::string style;
    if (!node.isCall()) style = node.result()->isWeight() ? kWeightStyle : kTerminalStyle;
    if (const Colours* colours = highlights_.of(node)) {
      append(style, ", fillcolor=\"", colours->fill, "\", color=\"", colours->border, '"');
    }
    line('n', node.id(), " [label=<", node.isCall() ? callLabel(node) : inputLabel(*node.result()), '>', style, ']');
  }

  /// An input shows its own type. Where a node has several results, the edge says which.
  void writeEdge(const Value& value, std::string_view target) {
    const Node& source = *value.producer();
    std::string label = source.isCall() ? typeLabel(value) : "";
    if (source.results().size() > 1) label = cat('#', value.index(), ' ', label);
    line('n', source.id(), " -> ", target, label.empty() ? "" : cat(" [label=<  ", label, ">]"));
  }

  std::string openCluster(std::string_view title, std::string_view style) {
    std::string name = cat("cluster_", clusterCount_++);
    line("subgraph ", name, " {");
    ++depth_;
    line("label=<", htmlText(title), ">; ", style);
    return name;
  }

  void closeCluster() {
    --depth_;
    line('}');
  }

  template <typename... Pieces>
  void line(const Pieces&... pieces) {
    line_.assign(2 * depth_, ' ');
    append(line_, pieces..., '\n');
    out_.write(line_);
  }

  Highlights highlights_;
  Output& out_;
  std::string line_;
  size_t depth_ = 1;
  size_t clusterCount_ = 0;
};

}  // namespace

absl::Status write(const Model& model, const ViewOptions& options, Output& out) {
  DotWriter(options, out).write(model);
  return absl::OkStatus();
}

}  // namespace graphmatch::dot
