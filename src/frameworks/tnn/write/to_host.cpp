#include "base/status.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/host_params.h"
#include "frameworks/tnn/host.h"
#include "frameworks/tnn/write/naming.h"

namespace graphmatch::tnn {
namespace {

LayerResource weightsOf(const Node& layer) {
  LayerResource weights;
  for (const Argument& argument : layer.arguments()) {
    if (const Tensor* tensor = argument.term.asTensor()) weights.emplace(argument.name, *tensor);
  }
  return weights;
}

class HostWriter {
 public:
  explicit HostWriter(const Graph& graph)
      : graph_(graph), blobs_(graph, Alphabet::Any), layers_(graph, Alphabet::Any) {}

  absl::Status write(NetStructure& structure, NetResource& resource) const {
    if (const NetEnvelope* envelope = envelopeOf(graph_)) resource.resource_map = envelope->otherResources;
    for (const Value* input : graph_.inputs()) addInput(*input, structure, resource);
    for (const Node* node : graph_.nodes()) {
      absl::StatusOr<LayerInfo> layer = layerOf(*node);
      if (!layer.ok()) return within(cat("layer ", quote(layers_[node])), layer.status());
      structure.layers.push_back(*std::move(layer));
      addWeights(*node, resource);
    }
    for (const Value* output : graph_.outputs()) structure.outputs.emplace(blobs_[output]);
    return absl::OkStatus();
  }

 private:
  void addInput(const Value& input, NetStructure& structure, NetResource& resource) const {
    const std::string name(blobs_[&input]);
    if (input.isWeight()) {
      if (input.stored().tensor) resource.constant_map[name] = *input.stored().tensor;
      return;
    }
    std::vector<int64_t>& sizes = structure.inputs_shape_map[name];
    for (const Dim& dim : input.type().shape.value_or(Shape())) sizes.push_back(dim.isStatic() ? dim.size() : -1);
    if (input.type().dtype != DType::Unknown) structure.input_data_type_map[name] = input.type().dtype;
  }

  absl::StatusOr<LayerInfo> layerOf(const Node& node) const {
    LayerInfo layer{std::string(node.op()), layers_[&node]};
    for (const Value* result : node.results()) layer.outputs.emplace_back(blobs_[result]);
    bool pastInputs = false;
    for (const Argument& argument : node.arguments()) {
      if (argument.passing == Passing::Body) continue;
      if (const Value* operand = argument.term.asValue()) {
        if (pastInputs) return invalid("its inputs must come before its parameters");
        layer.inputs.emplace_back(blobs_[operand]);
      } else if (argument.term.asTensor()) {
        if (argument.name.empty()) return invalid("its weights need names");
      } else {
        GM_ASSIGN_OR_RETURN(LayerParam::Content content, contentOf(argument.term));
        layer.params.push_back({std::string(argument.name), std::move(content)});
        pastInputs = pastInputs || argument.name.empty();
      }
    }
    return layer;
  }

  /// An heir that brings no weights has its ancestor's. The members of a merged operator keep theirs, by their names.
  void addWeights(const Node& node, NetResource& resource) const {
    LayerResource weights = weightsOf(node);
    if (const Node* ancestor = layers_.ancestorOf(&node); ancestor && weights.empty()) weights = weightsOf(*ancestor);
    if (!weights.empty()) resource.resource_map[layers_[&node]] = std::move(weights);
    if (!node.body()) return;
    for (const Graph* body : graphsWithin(*node.body())) {
      for (const Node* member : body->nodes()) {
        LayerResource own = weightsOf(*member);
        if (!own.empty()) resource.resource_map.emplace(member->label(), std::move(own));
      }
    }
  }

  const Graph& graph_;
  BlobNames blobs_;
  LayerNames layers_;
};

}  // namespace

absl::Status toHost(const Graph& graph, NetStructure* structure, NetResource* resource) {
  if (!structure) return invalid("toInterpreted needs a NetStructure");
  GM_RETURN_IF_ERROR(graph.verify());
  NetStructure newStructure;
  NetResource newResource;
  GM_RETURN_IF_ERROR(HostWriter(graph).write(newStructure, newResource));
  *structure = std::move(newStructure);
  if (resource) *resource = std::move(newResource);
  return absl::OkStatus();
}

}  // namespace graphmatch::tnn
