#include "frameworks/caffe/support.h"
#include "graphmatch/rules/builtin.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch::caffe {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<Rule> swapRule(std::string_view old, std::string_view replacement) {
  return rulesOf(cat("graph(%x):\n return (", old, ")\nreplace:\n return (", replacement, ')'));
}

std::unique_ptr<Model> swapped(std::unique_ptr<Model> model, std::string_view old, std::string_view replacement) {
  EXPECT_GT(applyVerified(*model, swapRule(old, replacement)).rules.at(0).applied, 0);
  return model;
}

std::string whyNot(Model& model, const std::vector<Rule>& rules) {
  const RewriteReport report = applyVerified(model, rules, {.explain = true});
  EXPECT_FALSE(model.edited());
  return join(report.nearMisses, "\n", [](const NearMiss& miss) { return miss.toString(); });
}

std::unique_ptr<Model> folded(std::unique_ptr<Model> model) {
  applyVerified(*model, must(builtinRules("fold_batch_norm")));
  return model;
}

absl::Status mergeLayers(Model& model, const std::string& start, const std::string& end) {
  const RegionFinder find = [&](const Model& in) { return findRegions(in, {{start}, {end}}); };
  return mergePass("merge", find, "Block")->run(model).status();
}

std::string textBlob(std::string_view dims, std::string_view data) {
  return cat("blobs { shape { dim: [", dims, "] } data: [", data, "] } ");
}

std::string productLayer(std::string_view params = "") {
  return layer(
      "fc", "InnerProduct", "x", "fc",
      cat("inner_product_param { num_output: 2 bias_term: false ", params, " } ", textBlob("2, 2", "1, 2, 3, 4")));
}

std::string normLayer(std::string_view factor, std::string_view params = "eps: 4") {
  return layer(
      "bn", "BatchNorm", "fc", "fc",
      cat("batch_norm_param { ", params, " } ", textBlob("2", "2, 4"), textBlob("2", "0, 24"), textBlob("1", factor)));
}

std::unique_ptr<Model> rowNet(const std::string& layers) {
  return must(opened("input: 'x' input_shape { dim: [1, 2] }\n" + layers));
}

TEST(CaffeRules, TheFactorDividesBothStatistics) {
  const auto model = reloaded(*folded(rowNet(productLayer() + normLayer("2"))));
  EXPECT_THAT(numbersOf(*model, "fc", 1), ElementsAre(0.5, 1, 0.75, 1));
  EXPECT_THAT(numbersOf(*model, "fc", 2), ElementsAre(-0.5, -0.5));
  EXPECT_THAT(numbersOf(*folded(rowNet(productLayer() + normLayer("0"))), "fc", 1), ElementsAre(0.5, 1, 1.5, 2));
  EXPECT_THAT(numbersOf(*folded(rowNet(productLayer("transpose: true") + normLayer("2"))), "fc", 1),
              ElementsAre(0.5, 0.5, 1.5, 1));
}

TEST(CaffeRules, EachNewLayerHasTheTextOfTheOneWhoseWeightsItTakes) {
  const auto upsampling = [](std::string_view name, std::string_view bottom, std::string_view filler) {
    return layer(name, "Deconvolution", bottom, name,
                 cat("convolution_param { num_output: 2 kernel_size: 2 bias_term: false weight_filler { type: '",
                     filler, "' } }"));
  };
  const auto model = netOf(upsampling("a", "x", "xavier"), upsampling("b", "a", "bilinear"));
  const std::vector<Rule> rules = swapRule("Deconvolution(Deconvolution(%x, $w, ...p), $v, ...q)",
                                           "Deconvolution(Power(Deconvolution(%x, $w, ...p)), $v, ...q)");
  ASSERT_OK(applyRules(*model, rules).status());
  const auto written = reloaded(*model);
  EXPECT_EQ(written->graph().size(), model->graph().size());
  EXPECT_THAT(std::string(layerNamed(*written, "a").source()), HasSubstr("xavier"));
  EXPECT_THAT(std::string(layerNamed(*written, "b").source()), HasSubstr("bilinear"));
}

TEST(CaffeRules, ALayerOfAnotherTypeKeepsTheWeightThatItShared) {
  const std::string shares = "param { name: 'g' } ";
  const std::string rest = layer("t", "TanH", "a", "t") + layer("b", "Scale", "t", "b", shares);
  const std::vector<Rule> rules = swapRule("Scale(TanH(%x), $g)", "Bias(TanH(%x), $g)");
  const auto bare = netOf(layer("a", "Scale", "x", "a", shares), rest);
  ASSERT_OK(applyRules(*bare, rules).status());
  EXPECT_THAT(errorOf(encode(*bare).status()), HasSubstr("no .caffemodel to move it in"));

  const auto inText = netOf(layer("a", "Scale", "x", "a", shares + textBlob("2", "3, 5")), rest);
  ASSERT_OK(applyRules(*inText, rules).status());
  const auto written = reloaded(*inText);
  const Node& bias = *written->graph().outputs()[0]->producer();
  EXPECT_THAT(numbersOf(*written, bias.name(), 1), ElementsAre(3, 5));
}

TEST(CaffeRules, WritesOneFormOfEachParam) {
  const auto pooling = [](std::string_view params) {
    return netOf(layer("p", "Pooling", "x", "p", cat("pooling_param { kernel_size: 3 ", params, " }")));
  };
  const std::string_view old = "Pooling(%x, pool=\"MAX\", kernel_size=3, pad=$p, pad_h=$h, pad_w=$w)";
  const std::string_view average = "Pooling(%x, pool=\"AVE\", kernel_size=3, pad=$p, pad_h=$h, pad_w=$w)";
  const auto averaged = [&](std::string_view params) {
    const auto model = pooling(params);
    must(applyRules(*model, swapRule(old, average)));
    return prototxtOf(*model);
  };
  EXPECT_THAT(averaged("pad: 1"), AllOf(HasSubstr("AVE"), HasSubstr("pad: 1"), Not(HasSubstr("pad_h"))));
  EXPECT_THAT(averaged("pad_h: 1 pad_w: 0"), AllOf(HasSubstr("AVE"), HasSubstr("pad_w: 0"), Not(HasSubstr("pad:"))));
  EXPECT_THAT(whyNot(*pooling(""), swapRule(old, "Pooling(%x, kernel_size=3, kernel_h=3, kernel_w=3)")),
              HasSubstr("but not both"));
  EXPECT_THAT(whyNot(*pooling(""), swapRule(old, "Pooling(%x, kernel_size=3, global_pooling=true)")),
              HasSubstr("takes no kernel"));
}

TEST(CaffeRules, WeightsMustFitAnInputOfAnotherSize) {
  const auto model = must(opened("input: 'x'\n" + productLayer()));
  model->graph().setType(model->graph().inputs()[0], Type::tensor(DType::F32, Shape{Dim(1), Dim(3)}));
  EXPECT_THAT(errorOf(encode(*model, true).status()), HasSubstr("must be f32[2, 3]"));
}

TEST(CaffeRules, FoldsNothingThatIsNotKnown) {
  const std::vector<Rule> rules = must(builtinRules("fold_batch_norm"));
  EXPECT_THAT(whyNot(*rowNet(productLayer("acme_bits: 8") + normLayer("2")), rules),
              HasSubstr("what 'acme_bits' means"));
  EXPECT_THAT(whyNot(*rowNet(productLayer() + normLayer("2", "use_global_stats: false")), rules),
              HasSubstr("use_global_stats"));
  EXPECT_THAT(whyNot(*rowNet(productLayer() + normLayer("2", "acme: 1")), rules), HasSubstr("acme"));
  whyNot(*rowNet(productLayer() + normLayer("2", "eps: 0")), rules);
  whyNot(*must(opened(readFile(fixturePath("residual")))), rules);
}

TEST(CaffeRules, ADropoutOfTrainingStays) {
  const auto model = netOf(layer("a", "TanH", "x", "a"), layer("idle", "Dropout", "a", "a"),
                           layer("busy", "Dropout", "a", "a", "phase: TRAIN"));
  applyVerified(*model, must(builtinRules("cleanup")));
  EXPECT_EQ(model->graph().size(), 2);
  EXPECT_EQ(model->graph().lastNode()->name(), "busy");
}

TEST(CaffeRules, RefusesALayerThatCaffeWouldNotLoad) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"ReLU(%x, negativ_slope=0.1)", "did you mean 'negative_slope'"},
      {"Pooling(%x, pool=\"MEAN\", kernel_size=1)", "pool is one of MAX, AVE, STOCHASTIC"},
      {"PReLU(%x)", "it needs the argument slope"},
      {"PReLU(%x, %x)", "its slope must be a weight"},
      {"PReLU(%x, [0.5, 0.5, 0.5])", "its slope must be f32[2], not f32[3]"},
      {"Eltwise(%x, [0.5])", "it does not broadcast"},
  };
  for (const auto& [call, reason] : faults)
    EXPECT_THAT(whyNot(*netOf(layer("a", "TanH", "x", "a")), swapRule("TanH(%x)", call)), HasSubstr(reason));
}

TEST(CaffeRules, LeavesOtherPhasesWired) {
  const auto twoPhases = netOf(layer("a", "TanH", "x", "a"), layer("b", "ReLU", "a", "b", "include { phase: TEST }"),
                               layer("soft", "ELU", "x", "b", "include { phase: TRAIN }"), layer("c", "ELU", "b", "c"));
  EXPECT_THAT(whyNot(*twoPhases, swapRule("ReLU(%x)", "%x")), HasSubstr("a layer must take its place"));
  EXPECT_THAT(whyNot(*twoPhases, swapRule("ReLU(TanH(%x))", "Sigmoid(%x)")), HasSubstr("different phases"));
  EXPECT_ERROR(mergeLayers(*twoPhases, "a", "b"), "different phases");

  const CapturedLog log;
  const std::string text = prototxtOf(*swapped(fixture("phases"), "TanH(%x)", "AbsVal(%x)"));
  EXPECT_THAT(text, HasSubstr("type: \"AbsVal\"\n  bottom: \"conv\"\n  top: \"hidden\"\n  include { phase: TEST }"));
  EXPECT_THAT(text, HasSubstr("SoftmaxWithLoss"));
  EXPECT_THAT(log.text(), HasSubstr("other phases and stages share"));
}

TEST(CaffeWriter, KeepsTheCommentsAndSpellingOfTheRest) {
  const auto textWith = [](std::string_view slope) {
    return cat("# Head\n", kInput,
               "\n# The first\nlayer: <name:'a';type:'ReLU' # why\n bottom:'\\x78' top:'a' relu_param{negative_slope:",
               slope, "}>  # beside\nlayer{name:'b'type:'Power'bottom:'a'top:'b'power_param{scale:-.5f}}\n# Foot\n");
  };
  EXPECT_EQ(prototxtOf(*swapped(must(opened(textWith("1e-1"))), "ReLU(%x, negative_slope=0.1)",
                                "ReLU(%x, negative_slope=0.2)")),
            textWith("0.2"));
}

TEST(CaffeWriter, KeepsTheCommentAboveALayerThatGoes) {
  const auto model = netOf("# Stage 1\n", layer("d", "Dropout", "x", "x"), layer("a", "TanH", "x", "a"));
  EXPECT_EQ(prototxtOf(*swapped(model->clone(), "Dropout(%x)", "%x")),
            cat(kInput, "# Stage 1\n", layer("a", "TanH", "x", "a")));
}

TEST(CaffeWriter, WorksInPlaceOnlyWhereThatIsSafe) {
  const std::string chain = layer("a", "TanH", "x", "a") + layer("b", "ReLU", "a", "a");
  EXPECT_THAT(prototxtOf(*swapped(netOf(chain), "ReLU(%x)", "Sigmoid(%x)")), HasSubstr("bottom: \"a\"\n  top: \"a\""));
  EXPECT_THAT(prototxtOf(*swapped(netOf(chain), "ReLU(%x)", "Softmax(%x)")),
              HasSubstr("bottom: \"a_1\"\n  top: \"a\""));
  const auto twoReaders = reloaded(*swapped(netOf(chain), "ReLU(%x)", "Eltwise(Sigmoid(%x), %x)"));
  EXPECT_EQ(bodyOf(twoReaders->graph()),
            "%a_1 = TanH(%x); %Sigmoid = Sigmoid(%a_1); %a = Eltwise(%Sigmoid, %a_1); return (%a)");
}

TEST(CaffeWriter, AWeightThatChangesIsNoLongerShared) {
  const auto model = reloaded(*folded(fixture("residual")));
  EXPECT_EQ(numbersOf(*model, "right", 1), numbersOf(*fixture("residual"), "right", 1));
  EXPECT_EQ(numbersOf(*model, "left", 1), numbersOf(*folded(fixture("residual")), "left", 1));
  EXPECT_NE(numbersOf(*model, "left", 1), numbersOf(*model, "right", 1));
}

TEST(CaffeWriter, WeightsFollowARenamedLayerThatHasThem) {
  const auto renamed = [](std::unique_ptr<Model> model) {
    model->graph().setName(model->graph().firstNode(), "other");
    return model;
  };
  EXPECT_EQ(numbersOf(*reloaded(*renamed(fixture("legacy"))), "other", 1), numbersOf(*fixture("legacy"), "conv", 1));
  EXPECT_ERROR(checkSavable(*renamed(must(opened(readFile(fixturePath("legacy")))))), "under its old name");
}

TEST(CaffeWriter, CannotMoveWeightsThatItLacks) {
  const auto model = netOf(layer("a", "PReLU", "x", "a"), layer("b", "PReLU", "a", "b"));
  EXPECT_ERROR(checkSavable(*swapped(model->clone(), "PReLU(PReLU(%x, $a), $b)", "Acme(%x, $a, $b)")),
               "--weights-file");
}

TEST(CaffeWriter, UpgradesV1OnlyForANewType) {
  EXPECT_THAT(prototxtOf(*swapped(fixture("legacy"), "TanH(%x)", "Sigmoid(%x)")), HasSubstr("type: SIGMOID"));
  const std::string text = prototxtOf(*swapped(fixture("legacy"), "TanH(%x)", "ELU(%x)"));
  EXPECT_THAT(text, HasSubstr("param { lr_mult: 1 } param { lr_mult: 2 }"));
  EXPECT_THAT(text, Not(HasSubstr("layers")));
  const std::string data =
      "layers { type: DATA top: 'x' data_param { scale: 2 } } layers { type: TANH bottom: 'x' top: 'y' }";
  EXPECT_THAT(prototxtOf(*swapped(must(opened(data)), "TanH(%x)", "ELU(%x)")),
              HasSubstr("transform_param { scale: 2 }"));
  EXPECT_ERROR(encode(*swapped(must(opened(data + " layers { type: BN }")), "TanH(%x)", "ELU(%x)")),
               "the type 'BN' is not known");
}

TEST(CaffeWriter, HandsOnTheFieldsOfAFork) {
  const std::string text = prototxtOf(*swapped(
      netOf(layer("w", "Warp", "x", "y", "warp_param { mode: A grid { n: 1 } grid { n: 2 } off {} } on: true")),
      "Warp(%x, ...params)", "ROIWarp(%x, ...params, label=\"a\\\"b\")"));
  EXPECT_THAT(text, HasSubstr(R"(roi_warp_param { mode: A grid { n: 1 } grid { n: 2 } off {} label: "a\"b" })"));
  EXPECT_THAT(text, HasSubstr("\n  on: true\n"));
}

TEST(CaffeWriter, NeverLeavesAPairThatDisagrees) {
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*fixture("residual"), folder / "m.prototxt"));
  const std::string weights = readFile(folder / "m.caffemodel");
  EXPECT_EQ(weights, readFile(fixturePath("residual").replace_extension(".caffemodel")));
  EXPECT_ERROR(saveModel(*netOf(layer("a", "TanH", "x", "a")), folder / "m.prototxt"), "would be read as one");
  EXPECT_ERROR(saveToString(*folded(fixture("residual")), Format::Caffe), "needs a new .caffemodel");
  EXPECT_OK(saveToString(*swapped(fixture("residual"), "TanH(%x)", "ReLU(%x)"), Format::Caffe));

  const auto borrowed = folded(must(loadModel(fixturePath("residual"), {.weightsFile = folder / "m.caffemodel"})));
  EXPECT_ERROR(saveModel(*borrowed, folder / "m.prototxt"), "would replace the input");
  EXPECT_EQ(readFile(folder / "m.caffemodel"), weights);
  ASSERT_OK(saveModel(*folded(must(loadModel(folder / "m.prototxt"))), folder / "m.prototxt"));
  EXPECT_EQ(numbersOf(*must(loadModel(folder / "m.prototxt")), "left", 1), numbersOf(*borrowed, "left", 1));
}

TEST(CaffeWriter, WritingOverTheInputSparesWeightsThatWereNotRead) {
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*fixture("residual"), folder / "m.prototxt"));
  std::filesystem::copy(folder / "m.caffemodel", folder / "other.caffemodel");
  const auto model = folded(must(loadModel(folder / "m.prototxt", {.weightsFile = folder / "other.caffemodel"})));
  EXPECT_ERROR(saveModel(*model, folder / "m.prototxt"), "which was not read");

  std::filesystem::remove(folder / "m.caffemodel");
  const CapturedLog log;
  ASSERT_OK(saveModel(*model, folder / "m.prototxt"));
  EXPECT_THAT(log.text(), HasSubstr("other.caffemodel no longer fits"));
}

TEST(CaffeRegions, AMergedOperatorComesBackWithItsBody) {
  const auto model = fixture("residual");
  ASSERT_OK(mergeLayers(*model, "left/bn", "squash"));
  const auto once = reloaded(*model);
  ASSERT_TRUE(layerNamed(*once, "Block").body());
  EXPECT_EQ(layerNamed(*once, "Block").body()->size(), 3);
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

TEST(CaffeRules, LayersWhoseWeightsAreMissingAreNotAlike) {
  const auto model = netOf(layer("a", "PReLU", "x", "a"), layer("b", "PReLU", "x", "b"), layer("c", "LSTM", "x", "c"),
                           layer("d", "LSTM", "x", "d"), layer("sum", "Eltwise", "a b c d", "sum"));
  ASSERT_OK(simplify(*model));
  EXPECT_EQ(model->graph().size(), 5);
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
    EXPECT_EQ(layerNamed(*once, "Block").body() != nullptr, keepsBody);
    EXPECT_EQ(layerNamed(*once, "Block").argument("anchors_blob")->asInt(), keepsBody ? 0 : 2);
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
  ASSERT_OK(applyRules(*model, swapRule("Acme(TanH(%x))", "Fused(%x)")).status());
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
