#include "views/dot/dot.h"

#include <array>
#include <cstdlib>
#include <string>

#include "base/text.h"
#include "support/graphs.h"
#include "support/testing.h"
#include "views/dot/html.h"
#include "views/dot/models.h"
#include "views/dot/pictures.h"
#include "views/examples.h"

namespace graphmatch::dot {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Two nodes whose operator, name, module, weight and argument are all `text`.
std::unique_ptr<Model> modelNamed(std::string_view text) {
  auto model = std::make_unique<Model>();
  Graph& graph = model->graph();
  const std::array arguments = {Argument::positional(graph.addInput({.name = text})),
                                Argument::positional(graph.addInput({.name = text}, Role::Parameter)),
                                Argument::keyword(text, Term::string(text))};
  const std::array results = {ValueSpec{.name = text}};
  const Origin* origin = model->intern(Origin{.scope = model->intern(Scope{.path = text})});
  const NodeSpec spec = {.op = text, .arguments = arguments, .results = results, .origin = origin};
  graph.append(spec);
  graph.setOutputs(graph.append(spec)->results());
  return model;
}

TEST(Dot, ModulesAreClustersAndWeightsAreInTheirReaders) {
  const std::string picture = pictureOf(*must(loadModel(projectFile("docs/examples/model.pt2"))));
  EXPECT_THAT(picture, ContainsRegex("label=<stem>[^}]*<b>conv2d</b>[^\n]*in conv[^\n]*weight: f32"));
  EXPECT_THAT(picture, HasSubstr("weight, bias, running_mean, running_var: f32[4]"));
  EXPECT_THAT(picture, HasSubstr("[label=<  f32[1, 4, 4, 4]>]"));
}

TEST(Dot, AModuleOfOneCallNeedsNoCluster) {
  const std::string picture = pictureOf(*example("hierarchy"));
  EXPECT_THAT(picture, HasSubstr("in sub1.conv"));
  EXPECT_THAT(picture, Not(HasSubstr("subgraph")));
}

TEST(Dot, ShowsLiteralArgumentsAndWhichResultAnEdgeCarries) {
  const std::string picture = pictureOf(*example("result_kinds"));
  EXPECT_THAT(picture, HasSubstr("split_size=8, dim=1"));
  EXPECT_THAT(picture, HasSubstr("#1 f32[1, 8, 32, 32]"));
}

TEST(Dot, NestedGraphsAreFramedAndLinked) {
  const std::string picture = pictureOf(*example("control_flow"));
  EXPECT_THAT(picture, ContainsRegex("label=<false_graph_1>[^}]*<b>neg</b>"));
  EXPECT_THAT(picture, HasSubstr("[style=dashed, lhead=cluster_"));
}

TEST(Dot, ColoursCallsByKind) {
  const std::string picture = readablePictureOf(*modelOf(R"(dialect onnx
    graph(%x):
      %a = MatMul(%x, %x)
      %b = Relu(%a)
      %c = Tanh(%b)
      %d = Transpose(%c)
      return (%d))"));
  EXPECT_EQ(fillOf(picture, "Relu"), fillOf(picture, "Tanh"));
  EXPECT_NE(fillOf(picture, "Relu"), fillOf(picture, "MatMul"));
  EXPECT_NE(fillOf(picture, "Relu"), fillOf(picture, "Transpose"));
  EXPECT_THAT(picture, ContainsRegex(">product<.*>elementwise<.*>data movement<"));
}

TEST(Dot, FillsOnlyTheHighlightsIfThereAreAny) {
  const std::unique_ptr<Model> model = example("two_users");
  EXPECT_EQ(fillOf(pictureOf(*model, {.highlights = {{model->graph().lastNode()}}}), "add"), kFirstHighlight);
  EXPECT_EQ(fillOf(pictureOf(*model, {.highlights = {{model->graph().firstNode()}}}), "add"), "#ffffff");
}

TEST(Dot, AWeightHasABoxOnlyAsAnOutput) {
  Model model;
  Graph& graph = model.graph();
  const Tensor tensor = must(Tensor::fromInts(DType::I64, {2}, std::array<int64_t, 2>{7, -1}));
  graph.addWeight("unused", tensor);
  const std::array outputs = {call(graph, "Reads", {graph.addWeight("sizes", tensor)}),
                              graph.addWeight("given", tensor)};
  graph.setOutputs(outputs);
  const std::string picture = pictureOf(model);
  EXPECT_THAT(picture, ContainsRegex("<b>Reads</b>[^\n]*\\[7, -1\\]"));
  EXPECT_THAT(picture, Not(HasSubstr("unused")));
  EXPECT_EQ(boxesIn(picture), 4);
}

TEST(Dot, OnlyAReadablePictureHidesTheCallsThatSpellAWeight) {
  Model model;
  Graph& graph = model.graph();
  Value* copy = call(graph, "Identity", {call(graph, "Constant", {})});
  graph.setOutputs(std::array{call(graph, "Reads", {copy})});
  EXPECT_EQ(boxesIn(pictureOf(model)), 4);
  EXPECT_EQ(boxesIn(readablePictureOf(model)), 2);
  EXPECT_EQ(boxesIn(readablePictureOf(model, {.highlights = {{copy->producer()}}})), 3);
}

TEST(Dot, TextFromAModelStaysText) {
  EXPECT_EQ(htmlText("<img src=\"x\"/>&"), "&#60;img src=&#34;x&#34;/&#62;&#38;");
  EXPECT_EQ(htmlText("\\N\n\xff层"), R"(\\N\\x0a\\xff层)");
  EXPECT_EQ(htmlText(std::string(100'000, 'a')), std::string(64, 'a') + "…");
}

TEST(Dot, GraphvizDrawsItWithoutComplaint) {
  if (std::system("command -v dot >/dev/null") != 0) GTEST_SKIP() << "Graphviz is not installed";
  const TemporaryFolder folder;
  const auto draw = [&](const Model& model) {
    writeFile(folder / "in", pictureOf(model) + readablePictureOf(model, {.depth = 0}));
    const std::string command = cat("cd '", folder.path().string(), "' && dot -Tsvg in >out 2>errors");
    EXPECT_EQ(std::system(command.c_str()), 0);
    EXPECT_EQ(readFile(folder / "errors"), "");
    return readFile(folder / "out");
  };
  EXPECT_THAT(draw(*example("control_flow")), HasSubstr(">true_graph_1</text>"));
  EXPECT_THAT(draw(*modelNamed("\\N>];<b>\"")), HasSubstr(R"(>\N&gt;];&lt;b&gt;&quot;</text>)"));
  for (const std::string_view text : {"", " ", "\\", "]]>", "&amp;", "\x01\xff", "\uFFFF", "}\n{", "<!--"}) {
    EXPECT_THAT(draw(*modelNamed(text)), HasSubstr("</svg>")) << text;
  }
}

}  // namespace
}  // namespace graphmatch::dot
