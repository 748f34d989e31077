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
  EXPECT_EQ(report.rules[0].applied, 1U);
  EXPECT_EQ(report.rules[1].applied, 3U);
  EXPECT_EQ(report.nodesBefore, 3U);
  EXPECT_EQ(report.nodesAfter, 2U);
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

}  // namespace
}  // namespace graphmatch
