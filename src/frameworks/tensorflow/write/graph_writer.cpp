#include "frameworks/tensorflow/write/graph_writer.h"

#include <algorithm>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/write/function_writer.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {

GraphWriter::GraphWriter(WriteState& state, const Graph& graph, NodeNaming::Place place,
                         std::span<const std::string> inputNames)
    : state_(state),
      graph_(graph),
      isMain_(place == NodeNaming::Place::Main),
      field_(isMain_ ? graph_def::kNode : function_def::kNode),
      names_(graph, state.file, place, inputNames) {
  const std::vector<Value*> inputs = graph.inputs();
  for (const Value* input : inputs) {
    if (input->isWeight() && !input->source().empty()) oldWeights_.push_back(input->producer());
    if (input->isWeight()) continue;
    if (arguments_.size() < inputNames.size()) arguments_.insert(input->producer());
    if (isMain_) nameOf(*input->producer());
  }
  for (const Node* node : graph.nodes()) {
    if (backEdgesOf(*node).empty()) continue;
    // A loop that no known Enter leads into has no frame of its own.
    const Context* context = contexts_.after(*node);
    if (!context->frames.empty()) anchors_.emplace(context->frames, node);
  }
  for (const Node* node : graph.nodes()) addCall(*node);
  for (const NodeNaming::Forwarder& forwarder : names_.forwarders()) addForwarder(forwarder);
  // Naming a weight writes it, so these two add the weights that no call reads.
  if (!oldWeights_.empty()) nameOf(*oldWeights_.back());
  for (const Value* output : graph.outputs()) nameOf(*output->producer());
}

/// A weight is written just before the first node that needs it, except that those of the file keep their order.
const std::string& GraphWriter::nameOf(const Node& node) {
  if (node.isCall() || arguments_.contains(&node)) return names_[node];
  const bool isOldWeight = node.result()->isWeight() && !node.result()->source().empty();
  while (!written_.contains(&node)) {
    const Node* next = isOldWeight ? oldWeights_.front() : &node;
    if (isOldWeight) oldWeights_.pop_front();
    written_.insert(next);
    add(*next, {.name = names_[*next]});
  }
  return names_[node];
}

std::string GraphWriter::edgeTo(const Value& value) { return nameOf(*value.producer()) + spellPort(value); }

/// In a function, a result goes by its name in the signature of its operator.
std::string GraphWriter::spellPort(const Value& value) {
  const Node& node = *value.producer();
  size_t port = names_.portOf(value);
  if (isMain_) return port == 0 ? "" : cat(':', port);
  if (!node.isCall()) return arguments_.contains(&node) ? "" : ":output:0";
  if (node.body()) return cat(':', nameOfMergedOutput(port), ":0");
  if (const Signature* signature = builtinSignature(state_.model.info(), node.op())) {
    const auto [known, isNew] = resultCounts_.try_emplace(&node);
    if (isNew) known->second = resultCountsOf(node, *signature);
    const std::vector<size_t>& counts = known->second;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (port < counts[i]) return cat(':', signature->results[i].name, ':', port);
      port -= counts[i];
    }
    fail("the results of ", quote(node.label()), " do not fit its attributes");
  }
  if (const Graph* function = state_.operators.functionOf(node)) {
    const auto [names, isNew] = state_.outputNames.try_emplace(function);
    if (isNew) names->second = outputNamesOf(*function);
    return cat(':', names->second.at(port), ":0");
  }
  if (!value.source().empty()) return cat(':', value.source());
  if (node.source().empty()) return cat(":output:", port);
  fail("a function needs the names of the results of ", printable(node.op()), ", which are unknown; leave ",
       quote(node.label()), " out of the region, or merge with --no-body");
}

/// No edge may enter an old loop but through an Enter. So a loop gets a copy of a weight, which waits for it.
std::string GraphWriter::sourceFor(const Node& reader, const Value& operand) {
  if (anchors_.empty() || !operand.constant() || !operand.isWeight()) return nameOf(*operand.producer());
  const auto anchor = anchors_.find(contexts_.before(reader)->frames);
  if (anchor == anchors_.end()) return nameOf(*operand.producer());
  std::string& copy = copies_[{anchor->second, &operand}];
  if (copy.empty()) {
    copy = names_.fresh(names_[*operand.producer()] + "/in_loop");
    add(*operand.producer(), {.name = copy, .inputs = {'^' + names_[*anchor->second]}});
  }
  return copy;
}

void GraphWriter::addCall(const Node& node) {
  NodePlace place{.name = names_[node]};
  for (const Value* operand : readOperandsOf(node))
    place.inputs.push_back(sourceFor(node, *operand) + spellPort(*operand));
  for (const BackEdge& edge : backEdgesOf(node)) {
    place.inputs.insert(place.inputs.begin() + static_cast<ptrdiff_t>(std::min(edge.position, place.inputs.size())),
                        edgeTo(*edge.value));
    ++place.backEdges;
  }
  StringSet awaited;
  for (const Argument& wait : waitsOf(node)) {
    const Value& value = *wait.term.asValue();
    // The call of a merged operator waits in the place of its members.
    const bool isOfCall = graph_.owner() && value.role() == Role::Input && !arguments_.contains(value.producer());
    if (!wait.name.empty() || isOfCall) continue;
    const std::string source = sourceFor(node, value);
    if (awaited.insert(source).second) place.inputs.push_back('^' + source);
  }
  const std::string function = node.body() ? functionOfMerged(node, state_) : "";
  place.op = function;
  add(node, std::move(place));
}

void GraphWriter::addForwarder(const NodeNaming::Forwarder& forwarder) {
  NodePlace place{.name = forwarder.name};
  for (const Value* value : forwarder.values)
    place.inputs.push_back(isToken(*value) ? '^' + nameOf(*value->producer()) : edgeTo(*value));
  nodes_.addMessage(field_, encodeForwarder(forwarder.values, place));
}

void GraphWriter::add(const Node& node, NodePlace place) {
  place.dropsNotes = graph_.owner() != nullptr;
  place.reencodes = state_.reencodes;
  const auto context = [&] { return cat("node ", quote(place.name)); };
  nodes_.addMessage(field_, inContext(context, [&] { return encodeNode(node, place, names_); }));
}

}  // namespace graphmatch::tensorflow
