#include "frameworks/tensorflow/write/naming.h"

#include <algorithm>
#include <map>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

std::string_view wantedName(const Node& node) {
  if (node.results().empty()) return node.op();
  const auto first = std::ranges::find_if(node.results(), [](const Value* result) { return hasPort(*result); });
  return first == node.results().end() ? node.result()->name() : (*first)->name();
}

const Scope* scopeOf(const Node& node) {
  if (node.isCall() || node.result()->useCount() == 0) return node.origin().scope;
  return (*node.result()->uses().begin())->user()->origin().scope;
}

}  // namespace

bool hasPort(const Value& value) {
  if (isToken(value)) return false;
  if (!value.producer()->body() || value.useCount() == 0) return true;
  const Graph& graph = value.producer()->graph();
  const auto needsPort = [&](const Use* use) {
    return !onlyWaits(*use) || use->user() == graph.model().graph().returnNode();
  };
  return std::any_of(value.uses().begin(), value.uses().end(), needsPort);
}

std::string_view sourceOf(const Node& node) { return node.isCall() ? node.source() : node.result()->source(); }

NodeNaming::NodeNaming(const Graph& graph, const SourceFile& file, Place place, std::span<const std::string> inputNames)
    : file_(file), place_(place) {
  std::vector<const Node*> nodes;
  for (const Value* input : graph.inputs()) {
    if (!input->isWeight() && names_.size() < inputNames.size()) {
      const std::string& name = inputNames[names_.size()];
      taken_.reserve(name);
      names_[input->producer()] = name;
    } else {
      nodes.push_back(input->producer());
    }
  }
  nodes.insert(nodes.end(), graph.nodes().begin(), graph.nodes().end());
  for (const Node* node : graph.nodes()) {
    if (node->body()) numberPorts(*node);
  }
  if (place == Place::Main) nameOutputs(graph);

  // Those that the file had come first, since a new one may have been given the same name.
  std::stable_partition(nodes.begin(), nodes.end(), [](const Node* node) { return !sourceOf(*node).empty(); });
  for (const Node* node : nodes) {
    if (!names_.contains(node) && isInherited(*node) && taken_.reserve(wantedName(*node)))
      names_[node] = wantedName(*node);
  }
  for (const Node* node : nodes) {
    if (!names_.contains(node)) names_[node] = fresh(hintFor(*node));
  }
}

void NodeNaming::numberPorts(const Node& merged) {
  size_t port = 0;
  for (const Value* result : merged.results()) {
    if (!hasPort(*result)) continue;
    mergedPorts_[result] = port;
    ++port;
  }
}

size_t NodeNaming::portOf(const Value& value) const {
  if (!value.producer()->body()) return value.index();
  const auto found = mergedPorts_.find(&value);
  return found == mergedPorts_.end() ? 0 : found->second;
}

void NodeNaming::nameOutputs(const Graph& graph) {
  std::map<std::string_view, std::map<size_t, const Value*>> byNode;
  for (const Value* output : graph.outputs()) {
    const Edge edge = Edge::parse(output->name());
    const bool isPlain = edge.output.empty() && !edge.isControl &&
                         (file_.nodeNames.contains(edge.node) || legalName(edge.node) == edge.node);
    if (isPlain) byNode[edge.node].emplace(edge.index, output);
  }
  for (const auto& [name, ports] : byNode) {
    const Node* producer = ports.begin()->second->producer();
    const auto isInPlace = [&](const auto& port) {
      return port.second->producer() == producer && portOf(*port.second) == port.first;
    };
    taken_.reserve(name);
    if (std::ranges::all_of(ports, isInPlace) && names_.emplace(producer, name).second) continue;
    Forwarder& forwarder = forwarders_.emplace_back(Forwarder{std::string(name)});
    for (const auto& [port, value] : ports) {
      if (port != forwarder.values.size())
        fail("the output ", quote(value->name()), " cannot keep its name, since the node ", quote(name),
             " is gone with its other results");
      forwarder.values.push_back(value);
    }
  }
}

/// Whether `node` has, or has taken over, the name of a node of the file.
bool NodeNaming::isInherited(const Node& node) const {
  if (place_ == Place::Main) return file_.nodeNames.contains(wantedName(node));
  return place_ == Place::Function && legalName(wantedName(node)) == wantedName(node);
}

/// A new node goes into the scope of the one that it descends from.
std::string NodeNaming::hintFor(const Node& node) const {
  if (place_ == Place::Anonymous) return "node";
  // A node of a function that was inlined gets back the name that it had there.
  const std::string_view original = textField(sourceOf(node), node_def::kName);
  const bool wasInlined = !original.empty() && !file_.nodeNames.contains(original);
  if (wasInlined && wantedName(node).starts_with(cat(original, '_'))) return legalName(original);
  // A name with a port in it is that of another node's result.
  const bool hasName =
      !wantedName(node).empty() && (!node.isCall() || wantedName(node).find(':') == std::string_view::npos);
  const std::string_view name = hasName ? wantedName(node) : node.op();
  const Scope* scope = scopeOf(node);
  const bool needsScope = scope && sourceOf(node).empty() && name.find('/') == std::string_view::npos &&
                          (node.isCall() || node.result()->isWeight());
  return legalName(needsScope ? cat(scope->path, '/', name) : std::string(name));
}

std::string NodeNaming::fresh(std::string_view hint) {
  std::string name = taken_.claim(hint);
  while (place_ == Place::Main && file_.nodeNames.contains(name)) name = taken_.claim(hint);
  return name;
}

}  // namespace graphmatch::tensorflow
