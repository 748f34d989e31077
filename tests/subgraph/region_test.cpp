#include "subgraph/support.h"

namespace graphmatch {
namespace {

std::string regionIn(std::string_view text, const Bounds& bounds) {
  const auto model = modelOf(text);
  const auto regions = findRegions(*model, bounds);
  return regions.ok() ? join(*regions, " | ", sketchOf) : errorOf(regions);
}

std::string mergedIn(std::string_view text, const Bounds& bounds) {
  const auto model = modelOf(text);
  must(mergeRegions(must(findRegions(*model, bounds)), "M"));
  return callsOf(model->graph());
}

TEST(Region, InputsFollowTheStartsAsListed) {
  EXPECT_EQ(regionIn(kBranches, {{"MaxPool0", "Conv0", "Deconv0"}, {"Concat0"}}),
            "z a y -> Conv0 Deconv0 MaxPool0 Concat0 -> Concat0");
}

TEST(Region, ASideInputIntoTheMiddleBecomesAnInput) {
  EXPECT_EQ(mergedIn(kChain, {{"a"}, {"d"}}), "s=S(side); d=M(x s)");
}

TEST(Region, AMiddleValueWithAnOutsideUserBecomesAnOutput) {
  EXPECT_EQ(mergedIn("graph(%x):\n %a = A(%x)\n %u = U(%a)\n %b = B(%a)\n return (%u, %b)", {{"a"}, {"b"}}),
            "b a=M(x); u=U(a)");
}

TEST(Region, OneResultWithTwoUsersStaysOneOutput) {
  EXPECT_EQ(
      mergedIn("graph(%x):\n %a = A(%x)\n %b = B(%a)\n %u = U(%b)\n %v = V(%b)\n return (%u, %v)", {{"a"}, {"b"}}),
      "b=M(x); u=U(b); v=V(b)");
}

TEST(Region, TwoResultsOfOneNodeStayTwo) {
  EXPECT_EQ(mergedIn("graph(%x):\n %a = A(%x)\n %l, %r = Split(%a)\n %u = U(%r, %l)\n return (%u)", {{"a"}, {"l"}}),
            "l r=M(x); u=U(r l)");
}

TEST(Region, TwoEndsThatAreGraphOutputsKeepTheirNames) {
  const auto model = modelOf("graph(%x):\n %a = A(%x)\n %boxes = B(%a)\n %scores = C(%a)\n return (%boxes, %scores)");
  must(mergeRegions(must(findRegions(*model, {{"a"}, {"scores", "boxes"}})), "M"));
  EXPECT_EQ(callsOf(model->graph()), "scores boxes=M(x)");
  EXPECT_EQ(namesOf(model->graph().outputs()), "boxes scores");
}

TEST(Region, AGraphInputStandsForItsReaders) { EXPECT_EQ(regionIn(kChain, {{"side"}, {"d"}}), "side b -> s c d -> d"); }

TEST(Region, AGlobMayAlsoFitNodesOffThePathOrInsideIt) {
  EXPECT_EQ(regionIn(kBranches, {{"*onv0"}, {"*0"}}), "a y MaxPool0 -> Conv0 Deconv0 Concat0 -> Concat0");
}

TEST(Region, BadNamesAreErrors) {
  EXPECT_EQ(regionIn(kBranches, {{"Concat0"}, {"Conv0"}}),
            "no path leads from the start 'Concat0' to an end; it comes after one, so are start and end swapped?");
  EXPECT_EQ(regionIn(kBranches, {{"Deconv"}, {"Concat0"}}),
            "no node or tensor is called 'Deconv'; did you mean 'Deconv0'?");
  EXPECT_EQ(regionIn(kChain, {{"a"}, {"b", "s"}}), "no path leads from a start to the end 's'");
  EXPECT_EQ(regionIn(kChain, {{"x"}, {"x"}}), "the end 'x' is an input, not a result");
}

TEST(Region, ALadderOfDiamondsIsNotWalkedPathByPath) {
  std::string text = "graph(%v0):\n";
  for (int i = 0; i < 200; ++i) append(text, " %l", i, " = L(%v", i, ")\n %v", i + 1, " = J(%l", i, ", %v", i, ")\n");
  EXPECT_EQ(mergedIn(text + " return (%v200)", {{"v0"}, {"v200"}}), "v200=M(v0)");
}

TEST(Region, AWriteThroughAViewIsOnThePath) {
  constexpr std::string_view kText = R"(graph(%x: f32[2, 2]):
    %y: f32[2, 2] = aten.sin.default(%x)
    %row: f32[2] = aten.select.int(%y, 0, 0)
    %w: f32[2] = aten.mul_.Scalar(%row, 2)
    %z: f32[2, 2] = aten.cos.default(%y)
    return (%z)
)";
  EXPECT_EQ(regionIn(kText, {{"y"}, {"z"}}), "x -> y row w z -> z");
}

TEST(Region, AGraphInputThatNoMemberReadsIsNoInput) {
  const auto model = modelOf("graph(%x, %unread):\n    %y = Relu(%x)\n    return (%y)\n");
  EXPECT_EQ(sketchOf(must(findRegions(*model, {{"*"}, {"*"}}))[0]), "x -> y -> y");
}

}  // namespace
}  // namespace graphmatch
