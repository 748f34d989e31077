#include "frameworks/onnx/write/graph_writer.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"

namespace graphmatch::onnx {

GraphWriter::GraphWriter(WriteContext& context, const Graph& root, StringSet* namesakes)
    : context_(context),
      root_(root),
      names_(root, pinnedOutputs(root, context), namesakes),
      declarations_(context, root, names_),
      nodes_(context, names_, [this](const Graph& nested) { return encode(nested, nested.source()); }) {}

Rope GraphWriter::mainGraph() {
  if (root_.edited() && !context_.file.trainingNames.empty()) {
    const ViewMap<const Value*> values = declarations_.writtenValues(root_);
    for (const std::string_view name : context_.file.trainingNames) {
      if (!values.contains(name))
        fail("the model's training information needs ", quote(name), ", which an edit removed");
    }
  }
  return encode(root_, context_.file.graph);
}

void GraphWriter::addFunctionContent(Rope& message, std::string_view source) {
  // Every input of a merged operator's body is an operand, whatever is known about it.
  const auto isPassed = [&](const Value* input) { return root_.owner() || !input->isWeight(); };
  for (const Value* input : root_.inputs()) {
    if (isPassed(input)) {
      message.addText(pb::Function::kInputFieldNumber, names_[input]);
    } else if (input->useCount() > 0) {
      if (!input->stored().tensor) fail("the weight ", quote(input->name()), " has no tensor");
      message.addMessage(pb::Function::kNodeFieldNumber, nodes_.constant(*input));
    }
  }
  for (const std::string_view name : names_.outputs(root_)) message.addText(pb::Function::kOutputFieldNumber, name);
  nodes_.addNodes(message, pb::Function::kNodeFieldNumber, root_);
  declarations_.addValueInfos(message, pb::Function::kValueInfoFieldNumber, root_, source);
}

Rope GraphWriter::encode(const Graph& graph, std::string_view source) {
  using Message = pb::Graph;
  Rope message;
  if (source.empty()) message.addText(Message::kNameFieldNumber, graph.name().empty() ? "graph" : graph.name());
  addInputsAndWeights(message, graph, source);
  nodes_.addNodes(message, Message::kNodeFieldNumber, graph);
  declarations_.addOutputs(message, graph, source);
  declarations_.addValueInfos(message, Message::kValueInfoFieldNumber, graph, source);
  declarations_.addQuantization(message, graph, source);
  message.carry(source,
                {Message::kNodeFieldNumber, Message::kInitializerFieldNumber, Message::kSparseInitializerFieldNumber,
                 Message::kInputFieldNumber, Message::kOutputFieldNumber, Message::kValueInfoFieldNumber,
                 Message::kQuantizationFieldNumber});
  return message;
}

void GraphWriter::addInputsAndWeights(Rope& message, const Graph& graph, std::string_view source) {
  const std::vector<Value*> captured = capturedInputs(graph);
  const absl::flat_hash_set<const Value*> hidden(captured.begin(), captured.end());
  absl::flat_hash_set<const char*> listed;
  for (const std::string_view bytes : repeatedField(source, pb::Graph::kInputFieldNumber)) listed.insert(bytes.data());
  const bool listAll = context_.irVersion < kIrWithUnlistedWeights;
  std::vector<const Value*> weights;
  for (const Value* input : graph.inputs()) {
    if (hidden.contains(input) || context_.isDropped(*input)) continue;
    const bool wasListed = listed.contains(input->source().data());
    bool isListed = true;
    if (input->isWeight()) {
      if (!input->stored().tensor) fail("the weight ", quote(input->name()), " has no tensor");
      // Where each initializer must be listed as an input, a nested graph cannot gain one: its owner fixes its inputs.
      if (listAll && graph.owner() && !wasListed && input->edited()) {
        message.addMessage(pb::Graph::kNodeFieldNumber, nodes_.constant(*input));
        continue;
      }
      weights.push_back(input);
      isListed = (wasListed || input->edited()) && (listAll || !input->constant());
    }
    if (isListed)
      message.addMessage(pb::Graph::kInputFieldNumber,
                         declarations_.declare(names_[input], *input, wasListed ? input->source() : ""));
  }
  addInitializers(message, std::move(weights));
}

// They go in the file's order, which need not be that of the inputs, and new ones last.
void GraphWriter::addInitializers(Rope& message, std::vector<const Value*> weights) {
  const Bytes& file = context_.file.bytes;
  const auto placeOf = [&](const Value* weight) {
    const SourceTensor* source = context_.tensors.sourceOf(*weight->stored().tensor);
    return source && !source->message.empty() ? source->message.data() : file.data() + file.size();
  };
  std::stable_sort(weights.begin(), weights.end(),
                   [&](const Value* a, const Value* b) { return placeOf(a) < placeOf(b); });
  for (const Value* weight : weights)
    context_.tensors.addInitializer(message, *weight->stored().tensor, names_[weight]);
}

}  // namespace graphmatch::onnx
