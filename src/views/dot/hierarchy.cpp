#include "views/dot/hierarchy.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "ir/waiting.h"

namespace graphmatch::dot {
namespace {

/// The path of a module, and what tells one call of it from another.
using ModuleCall = std::pair<std::string_view, std::string_view>;

/// The calls of modules that `node` is in, outermost first.
std::vector<ModuleCall> modulesAround(const Node& node) {
  const std::string_view path = modulePathOf(node);
  std::vector<ModuleCall> modules;
  for (const std::string_view level : moduleLevels(node.graph().model().info().dialect, path)) {
    const std::string_view prefix(path.begin(), level.end());
    const Scope* scope = node.origin().scope;
    while (scope && scope->path.size() > prefix.size()) scope = scope->parent;
    modules.emplace_back(prefix, scope && scope->path == prefix ? scope->call : "");
  }
  return modules;
}

/// The same without those that the owner of its graph is in too.
std::vector<ModuleCall> modulesWithinGraph(const Node& node) {
  std::vector<ModuleCall> modules = modulesAround(node);
  if (const Node* owner = node.graph().owner()) {
    const auto firstOwn = std::ranges::mismatch(modules, modulesAround(*owner)).in1;
    modules.erase(modules.begin(), firstOwn);
  }
  return modules;
}

class HierarchyBuilder {
 public:
  explicit HierarchyBuilder(const Selection& selection) : selection_(selection) {}

  Part graphPart(const Graph& graph, std::string_view title, size_t depth) {
    Part part = {.kind = Part::Kind::Graph, .graph = &graph, .name = title, .depth = depth};
    for (const Value* input : graph.inputs()) {
      if (selection_.has(*input->producer())) part.children.push_back(nodePart(Part::Kind::Input, *input->producer()));
    }
    for (const Node* call : graph.nodes()) {
      if (!selection_.has(*call)) continue;
      Part& module = moduleOf(*call, part);
      module.children.push_back(callPart(*call, module.depth + 1));
    }
    addOutputs(part);
    finishModules(part);
    return part;
  }

 private:
  Part nodePart(Part::Kind kind, const Node& node) const {
    const bool isMarked = selection_.highlightOf(node) || &node == selection_.centre();
    return {.kind = kind,
            .node = &node,
            .calls = node.isCall() ? 1U : 0U,
            .marked = isMarked ? 1U : 0U,
            .fingerprint = absl::HashOf(kind, node.opId(), isMarked)};
  }

  Part callPart(const Node& call, size_t depth) {
    Part part = nodePart(Part::Kind::Call, call);
    part.depth = depth;
    if (!call.hasSubgraphs()) return part;
    for (const Argument& argument : call.arguments()) {
      const std::string_view title = argument.passing == Passing::Body ? call.op() : argument.name;
      forEachLeaf(argument.term, [&](const Term& leaf) {
        if (const Graph* graph = leaf.asGraph())
          part.children.push_back(graphPart(*graph, title.empty() ? graph->name() : title, depth));
      });
    }
    addUpChildren(part);
    return part;
  }

  void addOutputs(Part& part) const {
    const Node& end = *part.graph->returnNode();
    if (!selection_.has(end)) return;
    const std::span<Value* const> outputs = readOperandsOf(end);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!selection_.has(*outputs[i]->producer())) continue;
      part.children.push_back({.kind = Part::Kind::Output, .node = &end, .outputIndex = i});
    }
  }

  /// The innermost module of `call` below `root`. Those that are missing are added.
  Part& moduleOf(const Node& call, Part& root) {
    Part* parent = &root;
    size_t parentId = 0;
    for (const ModuleCall& module : modulesWithinGraph(call)) {
      const Place next = {.id = places_.size() + 1, .position = parent->children.size()};
      const auto [entry, isNew] = places_.try_emplace({root.graph, parentId, module}, next);
      if (isNew)
        parent->children.push_back({.kind = Part::Kind::Module, .name = module.first, .depth = parent->depth + 1});
      parent = &parent->children[entry->second.position];
      parentId = entry->second.id;
    }
    return *parent;
  }

  static void finishModules(Part& parent) {
    for (Part& child : parent.children) {
      if (child.kind != Part::Kind::Module) continue;
      finishModules(child);
      if (child.children.size() > 1) continue;
      Part only = std::move(child.children.front());
      child = std::move(only);
    }
    addUpChildren(parent);
  }

  /// Of a module. Parts move as their siblings are added, so no pointer will do.
  struct Place {
    size_t id;
    size_t position;  // Among its parent's children.
  };

  const Selection& selection_;
  absl::flat_hash_map<std::tuple<const Graph*, size_t, ModuleCall>, Place> places_;  // By the parent's id.
};

}  // namespace

Part hierarchyOf(const Model& model, const Selection& selection) {
  HierarchyBuilder builder(selection);
  if (const Node* centre = selection.centre()) return builder.graphPart(centre->graph(), "", 0);
  Part root = builder.graphPart(model.graph(), "", 0);
  for (const Graph* function : model.functions()) {
    root.children.push_back(builder.graphPart(*function, function->name(), 1));
    addUp(root, root.children.back());
  }
  return root;
}

}  // namespace graphmatch::dot
