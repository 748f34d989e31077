#include "frameworks/caffe/edits.h"
#include "frameworks/caffe/support.h"
#include "graphmatch/rules/builtin.h"
#include "graphmatch/simplify/simplify.h"

namespace graphmatch::caffe {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// What `--explain` says about rules that must leave `model` alone.
std::string refusalsOf(Model& model, const std::vector<Rule>& rules) {
  const RewriteReport report = applyVerified(model, rules, {.explain = true});
  EXPECT_FALSE(model.edited());
  return explanationOf(report.nearMisses);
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

/// Its input has no shape, so a rule may change its window.
std::unique_ptr<Model> poolingWith(std::string_view params) {
  return netOf(layer("u", "OfUnknownShape", "x", "u"),
               layer("p", "Pooling", "u", "p", cat("pooling_param { kernel_size: 3 ", params, " }")));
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
  const std::vector<Rule> rules = ruleOf("Deconvolution(Deconvolution(%x, $w, ...p), $v, ...q)",
                                         "Deconvolution(Power(Deconvolution(%x, $w, ...p)), $v, ...q)");
  ASSERT_EQ(applyVerified(*model, rules).rules.at(0).applied, 1);
  const auto written = reloaded(*model);
  EXPECT_EQ(written->graph().size(), model->graph().size());
  EXPECT_THAT(std::string(layerNamed(*written, "a")->source()), HasSubstr("xavier"));
  EXPECT_THAT(std::string(layerNamed(*written, "b")->source()), HasSubstr("bilinear"));
}

TEST(CaffeRules, ALayerOfAnotherTypeKeepsTheWeightThatItShared) {
  const std::string shares = "param { name: 'g' } ";
  const std::string rest = layer("t", "TanH", "a", "t") + layer("b", "Scale", "t", "b", shares);
  const std::vector<Rule> rules = ruleOf("Scale(TanH(%x), $g)", "Bias(TanH(%x), $g)");
  const auto bare = netOf(layer("a", "Scale", "x", "a", shares), rest);
  ASSERT_EQ(applyVerified(*bare, rules).rules.at(0).applied, 1);
  EXPECT_THAT(errorOf(encode(*bare).status()), HasSubstr("no .caffemodel to move it in"));

  const auto inText = netOf(layer("a", "Scale", "x", "a", shares + textBlob("2", "3, 5")), rest);
  ASSERT_EQ(applyVerified(*inText, rules).rules.at(0).applied, 1);
  const auto written = reloaded(*inText);
  const Node& bias = *written->graph().outputs()[0]->producer();
  EXPECT_EQ(bias.op(), "Bias");
  EXPECT_THAT(numbersOf(*written, bias.name(), 1), ElementsAre(3, 5));
}

TEST(CaffeRules, WritesOneFormOfEachParam) {
  const std::string_view old = "Pooling(%x, pool=\"MAX\", kernel_size=3, pad=$p, pad_h=$h, pad_w=$w)";
  const std::string_view average = "Pooling(%x, pool=\"AVE\", kernel_size=3, pad=$p, pad_h=$h, pad_w=$w)";
  const auto averaged = [&](std::string_view params) {
    const auto model = poolingWith(params);
    must(applyRules(*model, ruleOf(old, average)));
    return prototxtOf(*model);
  };
  EXPECT_THAT(averaged("pad: 1"), AllOf(HasSubstr("AVE"), HasSubstr("pad: 1"), Not(HasSubstr("pad_h"))));
  EXPECT_THAT(averaged("pad_h: 1 pad_w: 0"), AllOf(HasSubstr("AVE"), HasSubstr("pad_w: 0"), Not(HasSubstr("pad:"))));
  EXPECT_THAT(refusalsOf(*poolingWith(""), ruleOf(old, "Pooling(%x, kernel_size=3, kernel_h=3, kernel_w=3)")),
              HasSubstr("but not both"));
  EXPECT_THAT(refusalsOf(*poolingWith(""), ruleOf(old, "Pooling(%x, kernel_size=3, global_pooling=true)")),
              HasSubstr("takes no kernel"));
}

TEST(CaffeRules, WeightsMustFitAnInputOfAnotherSize) {
  const auto model = must(opened("input: 'x'\n" + productLayer()));
  model->graph().setType(model->graph().inputs()[0], Type::tensor(DType::F32, Shape{Dim(1), Dim(3)}));
  EXPECT_THAT(errorOf(encode(*model, true).status()), HasSubstr("must be f32[2, 3]"));
}

TEST(CaffeRules, FoldsNothingThatIsNotKnown) {
  const std::vector<Rule> rules = must(builtinRules("fold_batch_norm"));
  EXPECT_THAT(refusalsOf(*rowNet(productLayer("acme_bits: 8") + normLayer("2")), rules),
              HasSubstr("what 'acme_bits' means"));
  EXPECT_THAT(refusalsOf(*rowNet(productLayer() + normLayer("2", "use_global_stats: false")), rules),
              HasSubstr("use_global_stats"));
  EXPECT_THAT(refusalsOf(*rowNet(productLayer() + normLayer("2", "acme: 1")), rules), HasSubstr("acme"));
  EXPECT_THAT(refusalsOf(*rowNet(productLayer() + normLayer("2", "eps: 0")), rules),
              testing::ContainsRegex("the guard is_finite[^\n]* is false"));
  EXPECT_THAT(refusalsOf(*must(opened(readFile(fixturePath("residual")))), rules), HasSubstr("the tensor has no data"));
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
    EXPECT_THAT(refusalsOf(*netOf(layer("a", "TanH", "x", "a")), ruleOf("TanH(%x)", call)), HasSubstr(reason));
}

TEST(CaffeRules, LeavesOtherPhasesWired) {
  const auto twoPhases = netOf(layer("a", "TanH", "x", "a"), layer("b", "ReLU", "a", "b", "include { phase: TEST }"),
                               layer("soft", "ELU", "x", "b", "include { phase: TRAIN }"), layer("c", "ELU", "b", "c"));
  EXPECT_THAT(refusalsOf(*twoPhases, ruleOf("ReLU(%x)", "%x")), HasSubstr("a layer must take its place"));
  EXPECT_THAT(refusalsOf(*twoPhases, ruleOf("ReLU(TanH(%x))", "Sigmoid(%x)")), HasSubstr("different phases"));
  EXPECT_ERROR(mergeLayers(*twoPhases, "a", "b"), "different phases");

  const CapturedLog log;
  const std::string text = prototxtOf(*swapped(fixture("phases"), "TanH(%x)", "AbsVal(%x)"));
  EXPECT_THAT(text, HasSubstr("type: \"AbsVal\"\n  bottom: \"conv\"\n  top: \"hidden\"\n  include { phase: TEST }"));
  EXPECT_THAT(text, HasSubstr("SoftmaxWithLoss"));
  EXPECT_THAT(log.text(), HasSubstr("other phases and stages share"));
}

TEST(CaffeRules, LayersWhoseWeightsAreMissingAreNotAlike) {
  const auto model = netOf(layer("a", "PReLU", "x", "a"), layer("b", "PReLU", "x", "b"), layer("c", "LSTM", "x", "c"),
                           layer("d", "LSTM", "x", "d"), layer("sum", "Eltwise", "a b c d", "sum"));
  ASSERT_OK(simplify(*model));
  EXPECT_EQ(model->graph().size(), 5);
}

TEST(CaffeRules, APatternSeesAStrideOrAPaddingInEitherForm) {
  const auto fits = [](std::string_view params, std::string_view wanted) {
    const std::vector<Rule> pattern = rulesOf(cat("graph(%x): return (Pooling(%x, ", wanted, ", ...))"));
    return !must(findMatches(*poolingWith(params), pattern)).matches.empty();
  };
  EXPECT_FALSE(fits("stride_h: 2 stride_w: 2", "stride=1"));
  EXPECT_TRUE(fits("stride_h: 2 stride_w: 2", "stride=2"));
  EXPECT_FALSE(fits("stride_h: 1 stride_w: 2", "stride=1 | none"));
  EXPECT_FALSE(fits("pad_h: 0 pad_w: 1", "pad=0"));
  EXPECT_FALSE(fits("pad: 1", "pad_h=0"));
  EXPECT_TRUE(fits("pad: 1", "pad_w=1"));
  EXPECT_TRUE(fits("", "stride=1, pad=0, pad_h=0"));
}

TEST(CaffeRules, APatternSeesAnAxisInItsOlderForm) {
  const auto model = netOf(layer("c", "Concat", "x x", "c", "concat_param { concat_dim: 0 }"));
  EXPECT_THAT(must(findMatches(*model, rulesOf("graph(%x): return (Concat(%x, %x, axis=1))"))).matches,
              testing::IsEmpty());
  EXPECT_THAT(must(findMatches(*model, rulesOf("graph(%x): return (Concat(%x, %x, axis=0))"))).matches,
              testing::SizeIs(1));
}

TEST(CaffeRules, AReplacementsValueTakesThePlaceOfEitherForm) {
  const auto after = [](std::string_view params, std::string_view old, std::string_view given) {
    auto model = poolingWith(params);
    const std::vector<Rule> rule = ruleOf(cat("Pooling(%x, pool=\"MAX\", ", old, "...rest)"),
                                          cat("Pooling(%x, pool=\"AVE\", ", given, ", ...rest)"));
    const RewriteReport report = applyVerified(*model, rule, {.explain = true});
    return model->edited() ? prototxtOf(*model) : explanationOf(report.nearMisses);
  };
  EXPECT_THAT(after("pad_h: 1 pad_w: 1", "pad=1, ", "pad=2"), AllOf(HasSubstr("pad: 2"), Not(HasSubstr("pad_h"))));
  EXPECT_THAT(after("pad: 1", "pad_h=1, ", "pad_h=2"),
              AllOf(HasSubstr("pad_h: 2"), HasSubstr("pad_w: 1"), Not(HasSubstr("pad:"))));
  EXPECT_THAT(after("stride_h: 2 stride_w: 2", "stride=$s, ", "stride=$s"),
              AllOf(HasSubstr("stride: 2"), Not(HasSubstr("stride_h"))));
  EXPECT_THAT(after("stride_h: 2 stride_w: 2", "", "stride=1"), HasSubstr("overrides stride"));
}

}  // namespace
}  // namespace graphmatch::caffe
