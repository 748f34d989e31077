// Converters link ONNX's own protobufs, and two definitions of one message would abort before main. Here each side
// reads what the other wrote.
#include <graphmatch/graphmatch.h>
#include <onnx/onnx_pb.h>

#include <iostream>

namespace {

onnx::ModelProto modelWithOneRelu() {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(17);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.add_input()->set_name("x");
  graph.add_output()->set_name("y");
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type("Relu");
  node.add_input("x");
  node.add_output("y");
  return model;
}

absl::StatusOr<std::string> withNodeRenamed(const std::string& bytes) {
  const auto model = graphmatch::loadModel(graphmatch::Bytes(bytes), "relu.onnx");
  if (!model.ok()) return model.status();
  graphmatch::Graph& graph = (*model)->graph();
  graph.setName(graph.firstNode(), "renamed");
  return graphmatch::saveToString(**model, graphmatch::Format::Onnx);
}

}  // namespace

int main() {
  const absl::StatusOr<std::string> bytes = withNodeRenamed(modelWithOneRelu().SerializeAsString());
  onnx::ModelProto result;
  if (bytes.ok() && result.ParseFromString(*bytes) && result.graph().node(0).name() == "renamed") return 0;
  std::cerr << "the model did not come back renamed: " << bytes.status() << '\n';
  return 1;
}
