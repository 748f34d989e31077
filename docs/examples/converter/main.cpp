// A converter that hands its own network to graphmatch, fuses each convolution with its ReLU, and takes it back.
#include <graphmatch/graphmatch.h>

#include <iostream>

namespace {

using namespace graphmatch;

std::shared_ptr<Graph> fuseRelu(const std::shared_ptr<AnchorGraph>& match) {
  if (match->inputs().size() != 1 || match->outputs().size() != 1) return nullptr;
  const Node* conv = match->getNodeByTensorName("@conv");
  if (conv->argument("activation")) return nullptr;

  // The layer's parameters and weights follow its input among the arguments.
  std::vector<Argument> arguments(conv->arguments().begin() + 1, conv->arguments().end());
  arguments.push_back(Argument::keyword("activation", Term::integer(1)));

  auto fused = std::make_shared<Graph>();
  fused->getNodeOrCreatePlaceHolder("x");
  return fused->createNode(LAYER_CONVOLUTION, {"x"}, {"y"}, arguments) == TNN_OK ? fused : nullptr;
}

absl::Status optimise(NetStructure& structure, NetResource& resource) {
  Graph graph;
  if (absl::Status status = graph.fromInterpreted(&structure, &resource); !status.ok()) return status;

  TextGraphParser parser;
  if (!parser.parseFromString(std::vector<std::string>{"Convolution@conv", "ReLU"})) {
    return absl::InvalidArgumentError("the pattern does not parse");
  }
  if (const auto count = graph.rewrite(parser.getGraph(), fuseRelu); !count.ok()) return count.status();
  return graph.toInterpreted(&structure, &resource);
}

LayerInfo pointwiseConvolution(const std::string& name, const std::string& input, const std::string& output) {
  LayerInfo layer{"Convolution", name, {input}, {output}, {}};
  for (const char* one :
       {"group", "input_channels", "output_channels", "kernel_h", "kernel_w", "stride_h", "stride_w"}) {
    layer.params.push_back({one, int64_t{1}});
  }
  for (const char* zero : {"pad_h", "pad_w"}) layer.params.push_back({zero, int64_t{0}});
  return layer;
}

}  // namespace

int main() {
  NetStructure structure;
  structure.inputs_shape_map["image"] = {1, 1, 8, 8};
  structure.layers = {
      pointwiseConvolution("conv1", "image", "a"),
      {"ReLU", "relu1", {"a"}, {"b"}, {}},
      {"Sigmoid", "sigmoid", {"b"}, {"mask"}, {}},
  };
  structure.outputs = {"mask"};
  NetResource resource;
  resource.resource_map["conv1"]["filter"] = *Tensor::fromDoubles(DType::F32, {1, 1, 1, 1}, std::vector{0.5});

  if (const absl::Status status = optimise(structure, resource); !status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  for (const LayerInfo& layer : structure.layers) {
    std::cout << layer.type << ' ' << layer.name << ": " << layer.inputs[0] << " -> " << layer.outputs[0] << ", "
              << counted(layer.params.size(), "parameter") << ", "
              << counted(resource.resource_map[layer.name].size(), "weight") << '\n';
  }
  return 0;
}
