#include <map>

#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kScaleRule = R"(rule scale
graph(%x, %y):
    %sum = aten.add(%x, %y)
    return (aten.relu(aten.mul(%sum, 2)))
where rank(%y) == 1
replace:
    return (acme.scale(%x, %y)))";

/// A part of a layer's text, and what takes its place.
struct LayerChange {
  std::string from;
  std::string to;
};

/// 32 layers that match, but for those in `changes`. In the text of a layer, `#` stands for its number.
std::string layers(const std::map<int, LayerChange>& changes) {
  std::string text = "graph(%h0, %b: f32[4], %wide: f32[4, 4], %untyped):\n";
  for (int i = 0; i < 32; ++i) {
    std::string layer =
        "%a# = aten.add.Tensor(%in, %b)\n%m# = aten.mul.Tensor(%a#, 2)\n%out = aten.relu.default(%m#)\n";
    if (changes.contains(i)) layer = with(layer, changes.at(i).from, changes.at(i).to);
    text += absl::StrReplaceAll(layer, {{"#", cat(i)}, {"%in", cat("%h", i)}, {"%out", cat("%h", i + 1)}});
  }
  return text + "return (%h32)\n";
}

TEST(Explain, SaysWhyOneLayerOf32DidNotMatch) {
  const RewriteReport report =
      applyVerified(*modelOf(layers({{17, {"%b)", "%b, alpha=2)"}}})), rulesOf(kScaleRule), {.explain = true});
  EXPECT_EQ(report.rules[0].applied, 31U);
  ASSERT_EQ(report.nearMisses.size(), 1U);
  const NearMiss& miss = report.nearMisses[0];
  EXPECT_EQ(miss.toString(),
            "rules.txt:3:12: 1 candidate: aten.add has alpha=2, the rule implies alpha=1\n    no match, after 3 nodes; "
            "at a17");
  EXPECT_EQ(miss.expected, "1");
  EXPECT_EQ(miss.found, "2");
}

TEST(Explain, NamesEachKindOfCause) {
  const std::vector<std::pair<LayerChange, std::string>> causes = {
      {{", 2)", ", 3)"}, "4:38: 1 candidate: aten.mul has other=3, the rule wants 2"},
      {{"add.", "sub."}, "aten.mul reads aten.sub, the rule wants aten.add"},
      {{"relu", "tanh"}, "expected aten.relu, found aten.tanh\n    no match, after 2 nodes; at h6"},
      {{"%b)", "%wide)"},
       "5:7: 1 candidate: the guard rank(%y) == 1 is false: expected 1, found 2\n    matched but refused"},
      {{"%b)", "%untyped)"}, "cannot be decided: the shape of"},
      {{"%out =", "%u = aten.neg.default(%a#)\n%out ="}, "'a5' is also used outside the match, by 'u'"},
      {{"%out =", "%w = aten.neg_.default(%in)\n%out ="}, "'w' writes to the storage of 'h5'"},
  };
  for (const auto& [change, cause] : causes)
    EXPECT_THAT(explained(layers({{5, change}}), kScaleRule), HasSubstr(cause));
}

TEST(Explain, GroupsByCauseAndRanksByProgress) {
  const std::string model = layers({{1, {"mul.", "div."}},
                                    {2, {"mul.", "div."}},
                                    {3, {", 2)", ", 3)"}},
                                    {4, {"%b)", "%wide)"}},
                                    {5, {"mul.", "div."}}});
  std::vector<std::string> groups;
  for (const NearMiss& miss : must(findMatches(*modelOf(model), rulesOf(kScaleRule), {.explain = true})).nearMisses) {
    groups.push_back(cat(miss.verdict == NearMiss::Verdict::Refused ? "refused " : "", miss.matchedCalls, ": ",
                         join(miss.nodes, " ")));
  }
  EXPECT_THAT(groups, testing::ElementsAre("refused 3: h5", "3: m3", "1: h2 h3 h6"));
}

TEST(Explain, SaysWhichRuleOrMatchTookTheNodes) {
  const std::string rules =
      cat("rule first\ngraph(%x): return (aten.relu(%x))\nreplace: return (acme.relu(%x))\n", kScaleRule);
  EXPECT_THAT(explained(layers({}), rules), HasSubstr("32 candidates: it was consumed by an earlier rule, first"));
  EXPECT_THAT(must(findMatches(*modelOf(layers({})), rulesOf(rules), {.explain = true})).nearMisses.at(0).cause,
              HasSubstr("'h1' belongs to an earlier match"));
}

TEST(Explain, SuggestsTheNearestOperator) {
  EXPECT_THAT(explained(layers({}), "graph(%x): return (aten.rellu(%x))"),
              HasSubstr("no node is aten.rellu; did you mean 'aten.relu'"));
}

TEST(Explain, SaysWhichSiblingIsMissing) {
  EXPECT_THAT(explained("graph(%x): return (Q(%x), K(%x))", "graph(%x): return (Q(%x), K(%x), V(%x))"),
              HasSubstr("no further V reads the shared value"));
}

}  // namespace
}  // namespace graphmatch
