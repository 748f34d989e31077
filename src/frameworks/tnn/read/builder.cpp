#include "frameworks/tnn/read/builder.h"

#include "base/status.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tnn {

absl::Status NetBuilder::admitInput(std::string_view name) {
  if (blobs_.contains(name)) return invalid("the input ", quote(name), " is declared twice");
  if (++inputCount_ > limits::kTnnInputs) return overLimit("more than ", limits::kTnnInputs, " inputs and constants");
  return absl::OkStatus();
}

absl::StatusOr<const Value*> NetBuilder::addInput(std::string_view name, DType dtype, std::span<const int64_t> sizes) {
  GM_RETURN_IF_ERROR(admitInput(name));
  if (sizes.size() > limits::kRank) return overLimit("the input ", quote(name), " has over ", limits::kRank, " sizes");
  Shape shape;
  for (const int64_t size : sizes) shape.push_back(size < 0 ? Dim() : Dim(size));
  Value* input = graph_.addInput({name, graph_.model().intern(Type::tensor(dtype, shape))});
  blobs_[input->name()] = input;
  return input;
}

absl::Status NetBuilder::addConstant(std::string_view name, const Tensor* tensor) {
  GM_RETURN_IF_ERROR(admitInput(name));
  const Type* type = tensor ? graph_.model().intern(tensor->type()) : nullptr;
  Value* constant = graph_.addInput({name, type}, Role::Constant, {name, tensor, tensor != nullptr});
  blobs_[constant->name()] = constant;
  return absl::OkStatus();
}

absl::Status NetBuilder::addLayer(const LayerSpec& layer) {
  std::vector<Argument> arguments;
  arguments.reserve(layer.inputs.size() + layer.params.size());
  for (const std::string_view name : layer.inputs) {
    if (!blobs_.contains(name)) GM_RETURN_IF_ERROR(addConstant(name, nullptr));
    arguments.push_back(Argument::positional(blobs_[name]));
  }
  arguments.insert(arguments.end(), layer.params.begin(), layer.params.end());
  std::vector<ValueSpec> results;
  results.reserve(layer.outputs.size());
  for (const std::string_view name : layer.outputs) results.push_back({name});

  const Node* node = graph_.append({.op = layer.type,
                                    .name = layer.name,
                                    .arguments = arguments,
                                    .results = results,
                                    .origin = graph_.model().intern(Origin{.scope = layer.scope}),
                                    .source = layer.source});
  for (Value* result : node->results()) {
    const Value* earlier = std::exchange(blobs_[result->name()], result);
    if (earlier && earlier->producer() == node) {
      return invalid("layer ", quote(layer.name), " writes ", quote(result->name()), " twice");
    }
    if (earlier && earlier->role() == Role::Constant) {
      return invalid("layer ", quote(layer.name), " writes ", quote(result->name()),
                     ", which is a constant or was read before; layers must be in the order in which they run");
    }
  }
  return absl::OkStatus();
}

absl::Status NetBuilder::addOutput(std::string_view name) {
  const auto found = blobs_.find(name);
  if (found == blobs_.end()) return invalid("no layer writes the output ", quote(name));
  outputs_.push_back(found->second);
  return absl::OkStatus();
}

std::vector<uint32_t> NetBuilder::finish() {
  graph_.setOutputs(outputs_);
  std::vector<uint32_t> ids;
  ids.reserve(graph_.size());
  for (const Node* layer : graph_.nodes()) ids.push_back(layer->id());
  return ids;
}

void NetBuilder::abandon() {
  while (Node* last = graph_.lastNode()) graph_.erase(last);
  for (const Value* input : graph_.inputs()) graph_.erase(input->producer());
}

}  // namespace graphmatch::tnn
