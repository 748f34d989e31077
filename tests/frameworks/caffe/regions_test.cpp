#include "frameworks/caffe/edits.h"
#include "frameworks/caffe/support.h"

namespace graphmatch::caffe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(CaffeRegions, AMergedOperatorComesBackWithItsBody) {
  const auto model = fixture("residual");
  ASSERT_OK(mergeLayers(*model, "left/bn", "squash"));
  const auto once = reloaded(*model);
  ASSERT_TRUE(layerNamed(*once, "Block")->body());
  EXPECT_EQ(layerNamed(*once, "Block")->body()->size(), 3);
  EXPECT_THAT(prototxtOf(*once),
              HasSubstr("type: \"Block\"\n  bottom: \"left\"\n  top: \"left\"\n  include { stage: \"merged\" }"));

  ASSERT_OK(mergeLayers(*once, "Block", "sum"));
  const auto twice = reloaded(*once);
  EXPECT_EQ(twice->graph().firstNode()->next()->body()->size(), 5);
}

TEST(CaffeRegions, ALayerWithoutItsBodyKeepsThePhaseAndTheWeights) {
  constexpr std::string_view kRule = "include { phase: TEST } ";
  const auto model = netOf(layer("one/a", "Bias", "x", "a", cat(kRule, textBlob("2", "1, 2"))),
                           layer("two/b", "ReLU", "a", "b", cat(kRule, "relu_param { negative_slope: 0.5 }")));
  ASSERT_OK(mergeLayers(*model, "one/a", "two/b"));
  ASSERT_OK(dropBodies(*model));
  EXPECT_THAT(prototxtOf(*model), HasSubstr("include { phase: TEST }"));
  EXPECT_THAT(numbersOf(*reloaded(*model), "Block", 1), ElementsAre(1, 2));
}

TEST(CaffeRegions, AConstantOfAPluginIsAFurtherBlob) {
  const Tensor anchors = must(Tensor::fromDoubles(DType::F32, {2}, std::vector{8.0, 16.0}));
  for (const bool keepsBody : {true, false}) {
    const auto model = fixture("legacy");
    ASSERT_OK(mergeLayers(*model, "conv", "squash"));
    Node* merged = model->graph().firstNode();
    std::vector<Argument> arguments(merged->arguments().begin(), merged->arguments().end());
    arguments.insert(arguments.end() - 1, Argument::keyword("anchors", Term::tensor(anchors)));
    model->graph().setArguments(merged, arguments);
    if (!keepsBody) must(dropBodies(*model));

    // The second trip starts from the blob as an operand.
    const auto once =
        reloaded(*swapped(reloaded(*model), "InnerProduct(%x, $w, $b, num_output=3)", "Acme(%x, $w, $b)"));
    EXPECT_EQ(layerNamed(*once, "Block")->body() != nullptr, keepsBody);
    EXPECT_EQ(layerNamed(*once, "Block")->argument("anchors_blob")->asInt(), keepsBody ? 0 : 2);
    EXPECT_THAT(numbersOf(*once, "Block", 3), ElementsAre(8, 16));
  }
}

TEST(CaffeRegions, AStandInThatDoesNotFitIsJustAnotherStage) {
  const std::string members = layer("a", "TanH", "x", "a", "exclude { stage: 'merged' }") +
                              layer("b", "TanH", "a", "b", "exclude { stage: 'merged' }");
  const auto standIn = [](std::string_view bottoms, std::string_view tops) {
    return layer("m", "Block", bottoms, tops, "include { stage: 'merged' }");
  };
  EXPECT_EQ(netOf(members, standIn("x", "b"))->graph().size(), 1);
  EXPECT_EQ(netOf(members, standIn("x", "a"))->graph().size(), 2);
  EXPECT_EQ(netOf(members, standIn("", "b"))->graph().size(), 2);
  EXPECT_EQ(netOf(members, standIn("x", "b"), layer("c", "TanH", "a", "c"))->graph().size(), 3);
}

TEST(CaffeRegions, WarnsIfALayerThatMayHaveWeightsLosesItsName) {
  const auto model = netOf(layer("a", "TanH", "x", "a"), layer("b", "Acme", "a", "b"));
  const CapturedLog log;
  ASSERT_OK(applyRules(*model, ruleOf("Acme(TanH(%x))", "Fused(%x)")).status());
  prototxtOf(*model);
  EXPECT_THAT(log.text(), HasSubstr("the layer 'b' is gone"));
}

TEST(CaffeRegions, ACutKeepsJustItsOutputsAndWeights) {
  const auto model = fixture("residual");
  ASSERT_OK(extractRegion(*model, {.ends = {"right", "a"}}));
  const auto cut = reloaded(*model);
  EXPECT_EQ(bodyOf(cut->graph()), bodyOf(model->graph()));

  const CapturedLog log;
  const auto front = fixture("phases");
  ASSERT_OK(extractRegion(*front, {.starts = {"hard"}, .ends = {"prob"}}));
  EXPECT_THAT(prototxtOf(*front), Not(HasSubstr("SoftmaxWithLoss")));
  EXPECT_THAT(log.text(), HasSubstr("loses its 4 layers of other phases"));
  EXPECT_EQ(summarize(*reloaded(*front)).outputs.size(), 1);
  EXPECT_EQ(summarize(*reloaded(*front)).weights.tensors, 2);
}

}  // namespace
}  // namespace graphmatch::caffe
