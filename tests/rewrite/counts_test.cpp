#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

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
  const std::unique_ptr<Model> model =
      modelOf(program("onnx(17)", "%in: f32[2], const %e: f32[] = [0.5]", "%y = Add(%in, %e); return (%y)"));
  const std::vector<Rule> lacking = ruleOf("Add(%x, $eps)", "Gelu(%x)");
  EXPECT_EQ(findMatches(*model, lacking)->matches.size(), 1);
  const MatchResult refused = findRewrites(*model, lacking, {.explain = true}).value();
  EXPECT_EQ(refused.matches.size(), 0);
  EXPECT_EQ(refused.refused, 1);
  EXPECT_THAT(refused.nearMisses.at(0).cause, HasSubstr("opset 17 lacks Gelu"));
  EXPECT_EQ(findRewrites(*model, ruleOf("Add(%x, $eps)", "Sub(%x, -$eps)"))->matches.size(), 1);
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
