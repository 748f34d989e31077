#include "graphmatch/formats/net.h"
#include "graphmatch/ir/model.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

class HostNet : public testing::Test {
 protected:
  HostNet() {
    structure_.inputs_shape_map = {{"image", {1, 3, -1, 8}}, {"extra input", {}}};
    structure_.input_data_type_map = {{"image", DType::F16}};
    structure_.outputs = {"out"};
    structure_.layers = {
        {"Convolution", "conv", {"image"}, {"x"}, {{"group", int64_t{1}}}},
        {"ReLU", "relu", {"x"}, {"x"}},
        {"Custom",
         "my custom",
         {"x", "anchors"},
         {"out"},
         {{"", 0.5},
          {"flag", true},
          {"mode", std::string("a b")},
          {"sizes", std::vector<int64_t>{}},
          {"scales", std::vector<double>{}},
          {"whole", std::vector<double>{1, 2}},
          {"labels", std::vector<std::string>{}}}},
    };
    resource_.resource_map = {{"conv", {{"filter", filter_}}}, {"x_scale", {{"scale", other_}}}};
    resource_.constant_map = {{"anchors", other_}};
  }

  /// Replaces the convolution and the ReLU with one `op`, as a rewrite does.
  static void fuse(Graph& graph, std::string_view op, std::vector<Argument> arguments) {
    Node* conv = graph.firstNode();
    Node* relu = conv->next();
    arguments.insert(arguments.begin(), conv->arguments()[0]);
    const ValueSpec result{"x"};
    Node* fused = graph.draft({.op = op, .arguments = arguments, .results = {&result, 1}, .origin = &relu->origin()});
    graph.insert(fused, relu);
    graph.replaceAllUses(relu->result(), fused->result());
    graph.erase(relu);
    graph.erase(conv);
  }

  const Tensor filter_ = must(Tensor::fromDoubles(DType::F32, {2}, std::vector<double>{1, 2}));
  const Tensor other_ = must(Tensor::fromDoubles(DType::F32, {1}, std::vector<double>{3}));
  NetStructure structure_;
  NetResource resource_;
  Graph graph_;
};

TEST_F(HostNet, ComesBackAsItWent) {
  ASSERT_EQ(graph_.fromInterpreted(&structure_, &resource_), TNN_OK);
  NetStructure structure;
  NetResource resource;
  ASSERT_OK(graph_.toInterpreted(&structure, &resource));
  EXPECT_TRUE(structure == structure_);
  ASSERT_EQ(resource.resource_map.size(), 2);
  EXPECT_EQ(resource.resource_map["conv"]["filter"].storage, filter_.storage);
  EXPECT_EQ(resource.resource_map["x_scale"]["scale"].storage, other_.storage);
  EXPECT_EQ(resource.constant_map["anchors"].storage, other_.storage);
}

TEST_F(HostNet, NeedsNoResource) {
  ASSERT_OK(graph_.fromInterpreted(&structure_, nullptr));
  NetStructure structure;
  ASSERT_OK(graph_.toInterpreted(&structure, nullptr));
  EXPECT_TRUE(structure == structure_);
}

TEST_F(HostNet, WeightsFollowTheirLayerThroughAFusion) {
  ASSERT_OK(graph_.fromInterpreted(&structure_, &resource_));
  fuse(graph_, LAYER_CONVOLUTION, {Argument::keyword("activation", Term::integer(1))});
  ASSERT_OK(graph_.toInterpreted(&structure_, &resource_));
  EXPECT_EQ(structure_.layers[0].name, "conv");
  EXPECT_EQ(resource_.resource_map["conv"]["filter"].storage, filter_.storage);
}

TEST_F(HostNet, NewWeightsReplaceTheOld) {
  ASSERT_OK(graph_.fromInterpreted(&structure_, &resource_));
  fuse(graph_, LAYER_CONVOLUTION, {Argument::keyword("filter", Term::tensor(other_))});
  ASSERT_OK(graph_.toInterpreted(&structure_, &resource_));
  EXPECT_EQ(resource_.resource_map["conv"]["filter"].storage, other_.storage);
}

TEST_F(HostNet, WeightsGoWithTheirLayer) {
  ASSERT_OK(graph_.fromInterpreted(&structure_, &resource_));
  fuse(graph_, LAYER_TANH, {});
  ASSERT_OK(graph_.toInterpreted(&structure_, &resource_));
  EXPECT_THAT(resource_.resource_map, testing::ElementsAre(testing::Key("x_scale")));
}

TEST_F(HostNet, AFailureLeavesTheGraphEmpty) {
  structure_.outputs = {"missing"};
  EXPECT_ERROR(graph_.fromInterpreted(&structure_, &resource_), "no layer writes the output 'missing'");
  EXPECT_EQ(graph_.size() + graph_.inputs().size(), 0);
  structure_.outputs = {"out"};
  resource_.resource_map["conv"]["filter"].dims = {3};
  EXPECT_ERROR(graph_.fromInterpreted(&structure_, &resource_), "layer 'conv': weight 'filter'");
  EXPECT_OK(graph_.fromInterpreted(&structure_, nullptr));
  EXPECT_ERROR(graph_.fromInterpreted(&structure_, nullptr), "needs an empty graph");
}

TEST_F(HostNet, AFailureLeavesTheHostsNetAlone) {
  ASSERT_OK(graph_.fromInterpreted(&structure_, &resource_));
  fuse(graph_, LAYER_TANH, {Argument::keyword("nothing", Term())});
  EXPECT_ERROR(graph_.toInterpreted(&structure_, &resource_), "cannot have the parameter none");
  EXPECT_EQ(structure_.layers.size(), 3);
  EXPECT_TRUE(resource_.resource_map.contains("conv"));
}

}  // namespace
}  // namespace graphmatch
