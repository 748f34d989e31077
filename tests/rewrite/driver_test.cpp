#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kThreeAs = "graph(%x):\n %a = A(%x)\n %b = A(%a)\n %c = A(%b)\n return (%c)";

TEST(Driver, EarlierRulesAndThenEarlierRootsWin) {
  EXPECT_EQ(rewritten(kThreeAs, R"(rule two
                                   graph(%x): return (A(A(%x)))
                                   replace: return (Two(%x))
                                   rule one
                                   graph(%x): return (A(%x))
                                   replace: return (One(%x)))"),
            "%b = Two(%x); %c = One(%b); return (%c)");
}

TEST(Driver, RunsUntilNothingChangesAndCounts) {
  const std::unique_ptr<Model> model = modelOf(kThreeAs);
  const RewriteReport report = applyVerified(*model, rulesOf(R"(rule late
                                                                graph(%x): return (B(B(%x)))
                                                                replace: return (C(%x))
                                                                rule early
                                                                graph(%x): return (A(%x))
                                                                replace: return (B(%x)))"));
  EXPECT_EQ(bodyOf(model->graph()), "%b = C(%x); %c = B(%b); return (%c)");
  EXPECT_EQ(cat(report.rules[0].applied, report.rules[1].applied, report.nodesBefore, report.nodesAfter), "1332");
  EXPECT_EQ(model->graph().firstNode()->rule(), "late");
}

TEST(Driver, ARuleMatchesItsOwnOutputOnlyWithRepeat) {
  const std::string_view rule = "graph(%x): return (Count(%x, $n))\nwhere $n > 0\nreplace: return (Count(%x, $n - 1))";
  const std::string_view model = "graph(%x):\n %y = Count(%x, 5)\n return (%y)";
  EXPECT_EQ(rewritten(model, rule), "%y = Count(%x, 4); return (%y)");
  EXPECT_EQ(rewritten(model, cat("rule r repeat\n", rule)), "%y = Count(%x, 0); return (%y)");
}

TEST(Driver, ARuleThatWrapsItsRootDoesSoOnce) {
  EXPECT_EQ(rewritten("graph(%x):\n%a = Conv(%x)\n%y = Conv(%a)\nreturn (%y)",
                      "graph(%x):\n%c = Conv(%x)\nreturn (%c)\nreplace:\nreturn (Quantise(%c))"),
            "%a_1 = Conv(%x); %a = Quantise(%a_1); %y_1 = Conv(%a); %y = Quantise(%y_1); return (%y)");
}

TEST(Driver, RulesThatNeverSettleAreNamed) {
  const std::unique_ptr<Model> model = modelOf(kThreeAs);
  EXPECT_ERROR(applyRules(*model, rulesOf(R"(rule there
                                             graph(%x): return (A(%x))
                                             replace: return (B(%x))
                                             rule idle
                                             graph(%x): return (Z(%x))
                                             rule back
                                             graph(%x): return (B(%x))
                                             replace: return (A(%x)))")),
               "'there', 'back' are still firing after 100 rounds");
  EXPECT_ERROR(applyRules(*model, rulesOf("rule twice repeat\ngraph(%x): return (A(%x))\nreplace: return (A(A(%x)))")),
               "the graph keeps growing");
  EXPECT_OK(model->verify());
}

TEST(Driver, GrowthIsStoppedWithinASweep) {
  std::string chain;
  std::string rule = "graph(%0): return (A(%0))\nreplace:\n";
  for (int i = 0; i < 100; ++i) chain += "A\n";
  for (int i = 0; i < 1000; ++i) append(rule, '%', i + 1, " = B(%", i, ")\n");
  const std::unique_ptr<Model> model = modelOf(chain);
  EXPECT_ERROR(applyRules(*model, rulesOf(rule + "return (%1000)")), "keeps growing past 13200 nodes");
  EXPECT_LE(model->graph().size(), 14'200U);
}

TEST(Driver, ARuleForAnotherDialectIsIdle) {
  EXPECT_THAT(explained(kThreeAs, "rule r for onnx\ngraph(%x): return (A(%x))"), HasSubstr("the rule is for onnx"));
}

TEST(Driver, ABarePatternMergesEachMatchOnce) {
  const std::unique_ptr<Model> model = modelOf(kThreeAs);
  applyVerified(*model, rulesOf("AnyType\nA"), {.op = "Pair"});
  EXPECT_EQ(bodyOf(model->graph()), "%b = Pair(%x, body @Pair); %c = A(%b); return (%c)");
}

TEST(Driver, MergingLosesNoWeightAndNoOutsideUse) {
  EXPECT_EQ(rewritten(R"(dialect onnx(17)
                         graph(%x, const %w: f32[1, 1, 1, 1]):
                             %c = Conv(%x, %w, group=1)
                             %r = Relu(%c)
                             return (%r, %c))",
                      "Conv\nRelu"),
            "%r, %c = graphmatch.rules(%x, %w, conv_group=1, body @rules); return (%r, %c)");
}

// Replacements.

std::string replacing(std::string_view dialect, std::string_view replacement) {
  const std::string model = cat("dialect ", dialect, "\ngraph(%x: f32[2, 4]):\n %y = acme.Old(%x, 3)\n return (%y)");
  const std::string rule =
      cat("op acme.Old(Tensor x, int k) -> Tensor\ngraph(%x): return (acme.Old(%x, $k))\nreplace:\n", replacement);
  const std::string text = rewritten(model, rule);
  return text.find("acme.Old") == std::string::npos ? text : explained(model, rule);
}

TEST(Replacement, PicksTheOverloadAndTheFormOfTheOpset) {
  EXPECT_EQ(replacing("aten(torch=213)", "return (pow(%x, $k))"), "%y = aten.pow.Tensor_Scalar(%x, 3); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (ReduceMean(%x, [1]))"), "%y = ReduceMean(%x, axes=[1]); return (%y)");
  EXPECT_EQ(replacing("onnx(18)", "return (ReduceMean(%x, [1]))"), "%y = ReduceMean(%x, %axes); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (Clip(%x, max=$k))"), "%y = Clip(%x, none, %k); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (Gelu(%x) | Relu(%x))"), "%y = Relu(%x); return (%y)");
}

TEST(Replacement, AnAlternativeThatFailsLeavesNothingBehind) {
  EXPECT_EQ(replacing("aten", "%y = neg(%x)\nreturn (aten.missing(relu_(%y)) | %y)"),
            "%y = aten.neg.default(%x); return (%y)");
}

TEST(Replacement, SaysWhatCannotBeBuilt) {
  EXPECT_THAT(replacing("onnx(17)", "return (Gelu(%x))"), HasSubstr("rules.txt:4:9: 1 candidate: opset 17 lacks Gelu"));
  EXPECT_THAT(replacing("aten(torch=203)", "return (rms_norm(%x, [4]))"), HasSubstr("PyTorch 2.3 lacks rms_norm"));
  EXPECT_THAT(replacing("aten", "return (aten.rellu(%x))"), HasSubstr("aten.relu"));
  EXPECT_THAT(replacing("aten", "return (gelu(%x, aproximate=\"tanh\"))"), HasSubstr("'approximate'"));
  EXPECT_THAT(replacing("aten", "return (softmax(%x))"), HasSubstr("it needs the argument dim"));
  EXPECT_THAT(replacing("aten", "return (relu_(%x))"), HasSubstr("writes to"));
  EXPECT_THAT(replacing("aten(functional)", "return (relu_(neg(%x)))"), HasSubstr("allows no in-place operator"));
  EXPECT_THAT(replacing("aten", "%n: f32[4] = neg(%x)\nreturn (%n)"), HasSubstr("%n is f32[2, 4], not f32[4]"));
  EXPECT_THAT(replacing("generic", "return ($k)"), HasSubstr("returns 3, which is not a value"));
}

TEST(Replacement, CarriesTheRemainingArguments) {
  EXPECT_EQ(rewritten("graph(%x):\n %y = Pool(%x, 2, mode=\"max\", pad=1)\n return (%y)",
                      "graph(%x): return (Pool@p(%x, ...rest))\nreplace: return (@p(%x, ...rest, pad=0))"),
            "%y = Pool(%x, 2, mode=\"max\", pad=0); return (%y)");
}

TEST(Replacement, ATextGraphNumbersItsInputs) {
  EXPECT_EQ(rewritten("graph(%p, %q):\n %y = Sub(Exp(%p), Log(%q))\n return (%y)",
                      "Exp  Log\nSub+>\nreplace:\n return (F(%2, %1))"),
            "%y = F(%q, %p); return (%y)");
}

TEST(Replacement, CannotBuildAListWithoutBounds) {
  std::string doubling = "$l0 = [1]\n";
  for (int i = 0; i < 40; ++i) append(doubling, "$l", i + 1, " = [$l", i, ", $l", i, "]\n");
  EXPECT_THAT(replacing("generic", doubling + "return (F(%x, $l40))"), HasSubstr("a list is too large"));
}

}  // namespace
}  // namespace graphmatch
