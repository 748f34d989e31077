#include "views/dot/models.h"
#include "views/dot/pictures.h"
#include "views/examples.h"

namespace graphmatch::dot {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr int kScreenful = 28;

const Node* callNumber(const Model& model, int index) { return *std::next(model.graph().nodes().begin(), index); }

TEST(Folding, PlainDotAndASmallSvgShowEveryCall) {
  EXPECT_EQ(boxesIn(pictureOf(*layered(100))), 503);
  EXPECT_EQ(boxesIn(readablePictureOf(*layered(10))), 53);
  EXPECT_EQ(boxesIn(readablePictureOf(Model())), 0);
}

TEST(Folding, ModulesBelowTheDepthAreBoxes) {
  const std::unique_ptr<Model> model = layered(2);
  EXPECT_THAT(pictureOf(*model, {.depth = 0}), ContainsRegex("<b>layers</b>[^\n]*10 calls"));
  EXPECT_THAT(pictureOf(*model, {.depth = 1}), ContainsRegex("<b>layers.1</b>[^\n]*5 calls"));
  EXPECT_THAT(pictureOf(*model, {.depth = 2}), ContainsRegex("<b>mlp</b>[^\n]*2 calls<br/>Down, Up"));
  EXPECT_EQ(pictureOf(*model, {.depth = 3}), pictureOf(*model));
  EXPECT_EQ(edgesIn(pictureOf(*model, {.depth = 0})), 3);
}

TEST(Folding, EachCallOfAModuleIsABoxOfItsOwn) {
  Model model;
  Graph& graph = model.graph();
  Value* x = graph.addInput({.name = "x"});
  for (const std::string_view which : {"first", "first", "second", "second"})
    x = call(graph, "Step", {x}, {.path = "shared", .call = which});
  EXPECT_EQ(linesWith(pictureOf(model, {.depth = 0}), "<b>shared</b>"), 2);
}

TEST(Folding, ANestedGraphIsOneLevel) {
  const std::string picture = pictureOf(*example("control_flow"), {.depth = 0});
  EXPECT_THAT(picture, ContainsRegex("<b>cond</b>[^\n]*2 calls inside"));
  EXPECT_THAT(picture, Not(HasSubstr("subgraph")));
}

TEST(Folding, RepeatedLayersFollowTheFirstAsOneBox) {
  const std::string picture = readablePictureOf(*layered(200));
  EXPECT_THAT(picture, ContainsRegex("label=<layers.0>.*<b>Attend</b>"));
  EXPECT_THAT(picture, ContainsRegex("<b>layers.1 … layers.199</b>[^\n]*199 more of the same, 995 calls"));
  EXPECT_EQ(boxesIn(picture), 9);
}

TEST(Folding, RepeatsAreFoundWithoutModules) {
  const std::string picture = readablePictureOf(*layered(200, false));
  EXPECT_THAT(picture, ContainsRegex("<b>v5 … v999</b>[^\n]*199 more of the same"));
  EXPECT_EQ(boxesIn(picture), 9);
}

TEST(Folding, AnIrregularChainIsCutIntoStretches) {
  const std::unique_ptr<Model> model = irregular(1000);
  const std::string picture = readablePictureOf(*model);
  EXPECT_LE(boxesIn(picture), kScreenful);
  EXPECT_EQ(edgesIn(picture), boxesIn(picture) - 1);
  EXPECT_THAT(picture, ContainsRegex("<b>v0 … .* … v999</b>"));
  EXPECT_LE(boxesIn(readablePictureOf(*model, {.depth = 9})), 200);
}

TEST(Folding, ManyInputsAndOutputsAreOneBoxEach) {
  Model model;
  Graph& graph = model.graph();
  std::vector<Value*> outputs(300);
  for (Value*& output : outputs) output = call(graph, "Step", {graph.addInput({.name = "x"})});
  graph.setOutputs(outputs);
  EXPECT_EQ(boxesIn(readablePictureOf(model)), 4);
}

TEST(Folding, EdgesThatWouldTakeLongAreNamedInstead) {
  const std::unique_ptr<Model> model = irregular(300, 3);
  const std::string picture = readablePictureOf(*model, {.depth = 0});
  EXPECT_LT(edgesIn(picture), 450);
  EXPECT_THAT(picture, ContainsRegex("<b>Op299</b>[^\n]*← v"));
  EXPECT_EQ(edgesIn(pictureOf(*model)), edgesIn(pictureOf(*model, {.depth = 0})));
  EXPECT_GT(edgesIn(pictureOf(*model)), 1100);
}

TEST(Folding, AFoldedBoxHasTheColoursOfItsCalls) {
  const std::unique_ptr<Model> model = layered(2);
  const std::string picture = pictureOf(
      *model, {.highlights = {{callNumber(*model, 0), callNumber(*model, 5)}, {callNumber(*model, 6)}}, .depth = 1});
  EXPECT_EQ(fillOf(picture, "layers.0"), kFirstHighlight);
  EXPECT_EQ(fillOf(picture, "layers.1"), cat(kFirstHighlight, ":#ffe0b2"));
  EXPECT_THAT(picture, HasSubstr("5 calls, 2 coloured"));
}

TEST(Folding, AnOwnerHasTheColoursOfItsHiddenGraphs) {
  const std::unique_ptr<Model> model = example("control_flow");
  const Node* inner = model->graphs()[1]->firstNode();
  EXPECT_EQ(fillOf(pictureOf(*model, {.highlights = {{inner}}, .depth = 0}), "cond"), kFirstHighlight);
}

TEST(Folding, ALayerThatDiffersByAHighlightIsOpened) {
  const std::unique_ptr<Model> model = layered(200);
  const std::string picture = readablePictureOf(*model, {.highlights = {{callNumber(*model, 502)}}});
  EXPECT_THAT(picture, ContainsRegex(cat("label=<layers.100>.*<b>Up</b>[^\n]*v502[^\n]*", kFirstHighlight)));
  EXPECT_THAT(picture, HasSubstr("layers.1 … layers.99<"));
}

}  // namespace
}  // namespace graphmatch::dot
