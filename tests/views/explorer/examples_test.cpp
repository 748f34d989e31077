// Archives that PyTorch wrote, from file to document.

#include "views/examples.h"

#include "views/explorer/viewer.h"

namespace graphmatch::explorer {
namespace {

using testing::IsSupersetOf;

const ViewOptions kAdapter = {.style = ViewOptions::Style::Adapter};
const ViewOptions kByPort = {.edgeIds = ViewOptions::EdgeIds::Port};

TEST(ExplorerExamples, SimpleLinearLayer) {
  const Viewer view(*example("simple_linear"), {.constElementCountLimit = 0});
  EXPECT_EQ(view.graphs().at(0).at("id"), "graph");
  EXPECT_THAT(view.ids(), ElementsAre("p_linear_weight", "p_linear_bias", "x", "linear", "output"));

  EXPECT_EQ(view.place("x"), "placeholder in inputs");
  EXPECT_THAT(view.attributes("x"), IsSupersetOf(Attributes{{"target", "x"}, {"__value", "[1, 10] tensor"}}));
  EXPECT_THAT(view.shapes("x"), ElementsAre("0:Float[1, 10]"));

  EXPECT_EQ(view.place("p_linear_weight"), "get_attr in linear");
  EXPECT_EQ(view.attributes("p_linear_weight"),
            (Attributes{{"target", "linear.weight"}, {"__value", "[5, 10] tensor"}, {"kind", "parameter"}}));
  EXPECT_THAT(view.shapes("p_linear_weight"), ElementsAre("0:Float[5, 10]"));

  EXPECT_EQ(view.place("linear"), "linear in linear");
  EXPECT_THAT(view.edges("linear"), ElementsAre("x:0>0", "p_linear_weight:0>1", "p_linear_bias:0>2"));
  EXPECT_THAT(view.attributes("linear"),
              IsSupersetOf(Attributes{{"input", "Tensor"}, {"weight", "Tensor"}, {"bias", "Optional[Tensor]"}}));
  EXPECT_THAT(view.shapes("linear"), ElementsAre("0:Float[1, 5]"));

  EXPECT_EQ(view.place("output"), "output in outputs");
  EXPECT_THAT(view.edges("output"), ElementsAre("linear:0>0"));
}

TEST(ExplorerExamples, SimpleLinearLayerAsTheAdapterWritesIt) {
  const Viewer view(*example("simple_linear"), kAdapter);
  EXPECT_EQ(view.place("p_linear_weight"), "p_linear_weight in inputs");
  EXPECT_EQ(view.attributes("x")["target"], "None");
  EXPECT_EQ(view.place("linear"), "aten.linear in __main__.SimpleModel/torch.nn.modules.linear.Linear_linear");
  EXPECT_EQ(view.attributes("linear"),
            (Attributes{{"input", "x"}, {"weight", "p_linear_weight"}, {"bias", "p_linear_bias"}}));
  EXPECT_EQ(view.place("output"), "output in ");
  EXPECT_THAT(view.shapes("output"), ElementsAre("0:torch.float32[1, 5]"));
}

TEST(ExplorerExamples, NamespaceHierarchy) {
  const Viewer view(*example("hierarchy"));
  EXPECT_EQ(view.place("conv2d"), "conv2d in sub1/conv");
  EXPECT_EQ(view.place("conv2d_1"), "conv2d in sub2/conv");
  EXPECT_EQ(view.place("p_sub2_conv_bias"), "get_attr in sub2/conv");
  EXPECT_EQ(view.groups().at("sub1").at("class"), "__main__.SubModule");
  EXPECT_EQ(view.groups().at("sub2/conv").at("class"), "torch.nn.modules.conv.Conv2d");
  EXPECT_EQ(view.groups().at("").at("class"), "__main__.MainModel");
  EXPECT_THAT(view.groups().at("").at("producer").get<std::string>(), testing::StartsWith("PyTorch 2."));
}

TEST(ExplorerExamples, EdgesOfSeveralUsers) {
  const std::unique_ptr<Model> model = example("two_users");
  EXPECT_THAT(Viewer(*model).edges("relu"), ElementsAre("conv2d:0>0"));
  EXPECT_THAT(Viewer(*model).edges("tanh"), ElementsAre("conv2d:1>0"));
  EXPECT_THAT(Viewer(*model, kByPort).edges("tanh"), ElementsAre("conv2d:0>0"));
}

TEST(ExplorerExamples, OneValueUsedTwiceIsOneEdgeByUserAndTwoByPort) {
  const std::unique_ptr<Model> model = example("example_input");
  EXPECT_THAT(Viewer(*model).edges("mul"), ElementsAre("x:0>0"));
  EXPECT_THAT(Viewer(*model, kByPort).edges("mul"), ElementsAre("x:0>0", "x:0>1"));
  EXPECT_THAT(Viewer(*model, kByPort).inputNames("mul"), ElementsAre("0:self", "1:other"));
}

TEST(ExplorerExamples, TensorMetadata) {
  const Viewer view(*example("result_kinds"));
  EXPECT_THAT(view.shapes("conv2d"), ElementsAre("0:Float[1, 16, 32, 32]"));
  EXPECT_THAT(view.shapes("split"), ElementsAre("0:Float[1, 8, 32, 32]", "1:Float[1, 8, 32, 32]"));
  EXPECT_THAT(view.edges("getitem_1"), ElementsAre("split:1>0"));
  EXPECT_THAT(view.shapes("ge_1"), ElementsAre("0:bool[1]"));
  EXPECT_THAT(view.shapes("item"), ElementsAre("0:u0"));
  EXPECT_THAT(view.shapes("zeros"), ElementsAre("0:Float[u0]"));
  EXPECT_EQ(view.groups().at("").at("u0"), "[1, inf]");
  EXPECT_THAT(Viewer(*example("result_kinds"), kAdapter).shapes("zeros"), ElementsAre(R"(0:torch.float32["u0"])"));
}

TEST(ExplorerExamples, AttributesFromTheSchema) {
  Attributes attributes = Viewer(*example("schema_arguments")).attributes("conv2d");
  EXPECT_THAT(attributes["source line"], testing::StartsWith("make.py:"));
  attributes.erase("source line");
  EXPECT_EQ(attributes, (Attributes{{"input", "Tensor"},
                                    {"weight", "Tensor"},
                                    {"stride", "[1, 1]"},
                                    {"padding", "[1, 1]"},
                                    {"dilation", "[1, 1]"},
                                    {"groups", "1"},
                                    {"overload", "default"}}));
  EXPECT_EQ(Viewer(*example("schema_arguments"), kAdapter).attributes("conv2d")["bias"], "None");
}

TEST(ExplorerExamples, ConstantValueEmbedding) {
  const CapturedLog log;
  EXPECT_EQ(Viewer(*example("example_input")).attributes("x")["__value"], "[[1.0, 2.0, 3.0]]");
  EXPECT_EQ(log.text(), "");
  EXPECT_FALSE(Viewer(*example("no_example_input")).attributes("x").contains("__value"));
  EXPECT_EQ(log.text(), "No example inputs available for constant embedding\n");
}

TEST(ExplorerExamples, NestedGraphsAreLinkedFromTheirOperator) {
  const Viewer view(*example("control_flow"));
  EXPECT_THAT(view.ids(), ElementsAre("x", "sum_1", "gt", "true_graph_0", "false_graph_0", "cond", "getitem", "sum_2",
                                      "gt_1", "true_graph_1", "false_graph_1", "cond_1", "getitem_1", "output"));
  EXPECT_EQ(view.place("true_graph_0"), "get_attr in ");
  EXPECT_THAT(view.edges("cond"), ElementsAre("gt:0>0", "true_graph_0:0>1", "false_graph_0:0>2", "x:1>3"));
  EXPECT_EQ(view.node("cond").at("subgraphIds"), (Json{"true_graph_0", "false_graph_0"}));
  EXPECT_EQ(view.node("cond", 1).at("subgraphIds"), (Json{"true_graph_0/true_graph_0", "true_graph_0/false_graph_0"}));
  EXPECT_EQ(view.graphs().size(), 7);
}

}  // namespace
}  // namespace graphmatch::explorer
