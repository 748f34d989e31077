// A .tnnmodel has the weights of each layer under the layer's name, so two layers that look alike may differ.
#include "base/text.h"
#include "graphmatch/diff/diff.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/simplify/simplify.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch::tnn {
namespace {

using testing::HasSubstr;

/// From the input `x` to the output `y`.
std::unique_ptr<Model> netWith(const std::vector<std::string>& layers) {
  std::string text = cat("\"1 0 1 4206624770 ,\"\n\"x 1 3 8 8 ,\"\n\" ,\"\n\"y ,\"\n\"", layers.size(), " ,\"\n");
  for (const std::string& layer : layers) append(text, '"', layer, " ,\"\n");
  return must(loadModel(Bytes(text), "m.tnnproto"));
}

std::string convolution(std::string_view name, std::string_view input, std::string_view output) {
  return cat("Convolution ", name, " 1 1 ", input, ' ', output, " 1 3 3 1 1 1 1 0 0");
}

std::unique_ptr<Model> twoBranches() {
  return netWith({convolution("ca", "x", "a"), convolution("cb", "x", "b"), "Sub s 2 1 a b y"});
}

std::unique_ptr<Model> twoInARow() {
  return netWith({convolution("ca", "x", "a"), convolution("cb", "a", "b"), "ReLU r 1 1 b y"});
}

std::string_view readerOf(const Model& model, std::string_view layer) {
  const Use* use = *layerNamed(model, layer)->result()->uses().begin();
  return use->user()->op();
}

std::string written(const Model& model) { return must(saveToString(model, Format::Tnn)); }

TEST(TnnWeights, OnlyLayersWithoutWeightsAreShared) {
  const auto model = netWith({convolution("ca", "x", "a"), convolution("cb", "x", "b"), "ReLU r 1 1 a c",
                              "ReLU q 1 1 a d", "Concat k 3 1 b c d y 1"});
  ASSERT_OK(simplify(*model).status());
  EXPECT_EQ(opsOf(model->graph()), "Convolution Convolution ReLU Concat");
}

TEST(TnnWeights, ALabelSaysWhoseWeightsANewLayerGets) {
  const auto model = twoBranches();
  applyVerified(*model, rulesOf(R"(graph(%x): return (Sub(Convolution@a(%x, ...p), Convolution@b(%x, ...q)))
                                   replace: return (Add(Neg(@b(%x, ...q)), @a(%x, ...p))))"));
  const auto again = must(loadModel(Bytes(written(*model)), "m.tnnproto"));
  EXPECT_EQ(readerOf(*again, "cb"), "Neg");
  EXPECT_EQ(readerOf(*again, "ca"), "Add");
}

TEST(TnnWeights, WithoutALabelTheArgumentsThatArePassedOnTell) {
  const auto model = twoInARow();
  applyVerified(*model, rulesOf(R"(graph(%x): return (ReLU(Convolution(Convolution(%x, ...p), ...q)))
                                   replace: return (Convolution(Convolution(Abs(%x), ...q), ...p)))"));
  const auto again = must(loadModel(Bytes(written(*model)), "m.tnnproto"));
  EXPECT_EQ(layerNamed(*again, "cb")->operands()[0]->producer()->op(), "Abs");
  EXPECT_EQ(layerNamed(*again, "ca")->result()->name(), "y");
}

TEST(TnnWeights, ARewriteIsRefusedIfNothingTells) {
  const auto model = netWith({"PReLU p 1 1 x a", "PReLU q 1 1 a y"});
  const RewriteReport report = applyVerified(*model, ruleOf("PReLU(PReLU(%x))", "PReLU(%x)"), {.explain = true});
  EXPECT_FALSE(model->edited());
  EXPECT_THAT(explanationOf(report.nearMisses), HasSubstr("whose weights the new one needs is unknown"));
}

TEST(TnnWeights, WhatTheOldFileCannotHaveGetsAWarning) {
  const auto warningsAfter = [](const std::string& layer, std::string_view old, std::string_view replacement) {
    const auto model = netWith({layer});
    applyVerified(*model, ruleOf(old, replacement));
    CapturedLog log;
    written(*model);
    return log.text();
  };
  EXPECT_THAT(warningsAfter("ReLU r 1 1 x y", "ReLU(%x)", "PReLU(%x)"), HasSubstr("needs weights"));
  EXPECT_THAT(warningsAfter("QuantizedReLU r 1 1 x y", "QuantizedReLU(%x)", "QuantizedSigmoid(Abs(%x))"),
              HasSubstr("needs scales"));
  EXPECT_EQ(warningsAfter("QuantizedReLU r 1 1 x y", "QuantizedReLU(%x)", "QuantizedSigmoid(%x)"), "");
}

TEST(TnnWeights, ANameThatFindsDataIsNotChanged) {
  EXPECT_ERROR(rename(*twoBranches(), "ca", "other"), "may have weights in another file");
  EXPECT_OK(rename(*twoBranches(), "s", "other"));
  EXPECT_ERROR(rename(*netWith({"Add add 2 1 x k y"}), "k", "other"), "finds data in the .tnnmodel");
  EXPECT_ERROR(rename(*netWith({"QuantizedPooling p 1 1 x y"}), "x", "other"), "finds data in the .tnnmodel");
  EXPECT_ERROR(rename(*twoBranches(), "x", "a:b"), "colon");
}

TEST(TnnWeights, ALayerKeepsTheNameThatItsBlobGivesUp) {
  const auto model = netWith({convolution("a", "x", "a"), "ReLU r 1 1 a y"});
  ASSERT_OK(rename(*model, "a", "features"));
  EXPECT_THAT(written(*model), HasSubstr("Convolution a 1 1 x features "));
}

TEST(TnnWeights, AnotherNameIsADifference) {
  const auto differencesOf = [](const std::string& first, const std::string& second) {
    return must(compareModels(*netWith({first}), *netWith({second}))).differences.size();
  };
  EXPECT_EQ(differencesOf(convolution("ca", "x", "y"), convolution("cb", "x", "y")), 1U);
  EXPECT_EQ(differencesOf("Add add 2 1 x k y", "Add add 2 1 x j y"), 1U);
  EXPECT_EQ(differencesOf("ReLU r 1 1 x y", "ReLU q 1 1 x y"), 0U);
}

}  // namespace
}  // namespace graphmatch::tnn
