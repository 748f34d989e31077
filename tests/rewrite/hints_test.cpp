#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kOnnxSum = R"(dialect onnx(17)
  graph(%in: f32[2], const %e: f32[] = [0.5]):
    %y = Add(%in, %e)
    return (%y))";

std::string sumAs(std::string_view replacement) {
  return cat("graph(%x):\n return (Add(%x, $eps))\nreplace:\n return (", replacement, ")\n");
}

TEST(Hints, AFunctionOfAValuePointsToTheOperator) {
  const std::string aten = "graph(%in: f32[2]):\n %y = aten.neg.default(%in)\n return (%y)\n";
  const auto negationAs = [](std::string_view call) {
    return cat("graph(%x):\n return (neg(%x))\nreplace:\n return (", call, ')');
  };
  EXPECT_THAT(explained(aten, negationAs("sqrt(%x)")),
              HasSubstr("when %x is not known; for the operator, write aten.sqrt"));
  EXPECT_THAT(rewritten(aten, negationAs("aten.sqrt(%x)")), HasSubstr("aten.sqrt.default(%in)"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("abs(%x)")), HasSubstr("for the operator, write Abs"));
}

TEST(Hints, ArithmeticOnAValuePointsToTheOperator) {
  EXPECT_THAT(explained(kOnnxSum, sumAs("%x ** 0.5")), HasSubstr("when %x is not known; for the operator, write Pow"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("-%x")), HasSubstr("write Neg"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("cast(%x, f32)")), HasSubstr("write Cast(%x, to=f32)"));
  EXPECT_THAT(rewritten(kOnnxSum, sumAs("Cast(%x, to=f32)")), HasSubstr("Cast(%in, to=1)"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("if(%x, %x, $eps)")), HasSubstr("a condition is decided at rewrite time"));
}

TEST(Hints, AWeightAsAnAttributePointsToItsNumber) {
  EXPECT_THAT(explained(kOnnxSum, sumAs("npu.AddEps(%x, epsilon=$eps)")), HasSubstr("write item($eps)"));
  EXPECT_THAT(rewritten(kOnnxSum, sumAs("npu.AddEps(%x, epsilon=item($eps))")), HasSubstr("epsilon=0.5"));
}

TEST(Hints, AMergedOperatorWithOverloadsIsCalledOnlyIfItIsDeclared) {
  const std::string model = R"(dialect aten
    graph(%x: f32[2]):
      %a: f32[2] = acme.Op(%x, body @Op)
      %y: f32[2] = aten.neg.default(%a)
      return (%y)
    subgraph Op(%p: f32[2]):
      %q: f32[2] = aten.neg.default(%p)
      return (%q))";
  const std::string rule = "graph(%x):\n return (neg(%x))\nreplace:\n return (acme.Op(x=%x))\n";
  EXPECT_THAT(explained(model, rule), HasSubstr("acme.Op cannot be called without its body"));
  EXPECT_THAT(rewritten(model, "op acme.Op(Tensor x) -> Tensor\n" + rule), HasSubstr("%y = acme.Op.default("));
}

TEST(Counts, APlaceThatIsRefusedCountsOnce) {
  const std::unique_ptr<Model> model = modelOf("graph(%x):\n return (Neg(%x), Neg(%x))");
  const std::string rule = "graph(%x):\n return (Neg(%x), Neg(%x))\nwhere false\nreplace:\n return (%x, %x)";
  std::vector<Rule> rules = rulesOf(rule);
  rules.push_back(rulesOf(rule)[0]);
  const RewriteReport report = applyVerified(*model, rules, {.explain = true});
  EXPECT_EQ(report.rules.at(0).refused, 1);
  EXPECT_EQ(report.nearMisses.at(0).nodes.size(), 1);
}

TEST(Counts, FindRewritesListsWhatARewriteApplies) {
  const std::unique_ptr<Model> model = modelOf(kOnnxSum);
  const std::vector<Rule> lacking = rulesOf(sumAs("Gelu(%x)"));
  EXPECT_EQ(findMatches(*model, lacking)->matches.size(), 1);
  const MatchResult refused = findRewrites(*model, lacking, {.explain = true}).value();
  EXPECT_EQ(refused.matches.size(), 0);
  EXPECT_EQ(refused.refused, 1);
  EXPECT_THAT(refused.nearMisses.at(0).cause, HasSubstr("opset 17 lacks Gelu"));
  EXPECT_EQ(findRewrites(*model, rulesOf(sumAs("Sub(%x, -$eps)")))->matches.size(), 1);
  EXPECT_FALSE(model->edited());
}

TEST(Counts, AMatchThatCannotBeMergedIsListedWithANote) {
  const std::unique_ptr<Model> model =
      modelOf("graph(%x):\n %a = Neg(%x)\n %b = Abs(%a)\n %c = Add(%a, %b)\n return (%c)");
  const std::vector<Rule> around = rulesOf("graph(%x, %b):\n %a = Neg(%x)\n %c = Add(%a, %b)\n return (%a, %c)");
  const CapturedLog log(LogLevel::Info);
  EXPECT_EQ(findRewrites(*model, around)->matches.size(), 1);
  EXPECT_THAT(log.text(), HasSubstr("1 of the matches could not be merged"));
}

}  // namespace
}  // namespace graphmatch
