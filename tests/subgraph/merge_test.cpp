#include "subgraph/support.h"

namespace graphmatch {
namespace {

TEST(Merge, RegionsThatNeedEachOtherAreACycle) {
  const auto model = modelOf("graph(%x):\n %a = A(%x)\n %b = B(%x)\n %c = C(%b)\n %d = D(%a)\n return (%c, %d)");
  const auto node = [&](std::string_view name) { return model->graph().getNodeByTensorName(name); };
  const std::vector<Region> regions = {{{node("a"), node("c")}}, {{node("b"), node("d")}}};
  EXPECT_ERROR(mergeRegions(regions, "M"), "merging would make a cycle: 'a' -> 'd' -> 'b' -> 'c'");
  EXPECT_ERROR(mergeRegions({regions[0], regions[0]}, "M"), "'a' is in two regions");
  EXPECT_ERROR(mergeRegions({regions[0]}, "two words"), "cannot name an operator");
  EXPECT_FALSE(model->edited());
  must(mergeRegions({regions[0]}, "M"));
  EXPECT_EQ(callsOf(model->graph()), "b=B(x); a c=M(x b); d=D(a)");
  EXPECT_ERROR(mergeRegions({regions[0]}, "M"), "'a' is no call of the region's graph");
}

TEST(Merge, DoesNotCrossAWrite) {
  const auto model = modelOf(R"(graph(%x: f32[2]):
    %a: f32[2] = aten.sin.default(%x)
    %w: f32[2] = aten.mul_.Scalar(%x, 2)
    %b: f32[2] = aten.add.Tensor(%a, %x)
    return (%b)
)");
  const Region region{{model->graph().firstNode(), model->graph().lastNode()}};
  EXPECT_ERROR(mergeRegions({region}, "M"), "cycle: 'a' -> 'w' -> 'b', where a write");
  EXPECT_FALSE(model->edited());
}

TEST(Merge, ChannelsLastPutsTransposesAroundTheOperatorAndTheirInversesInside) {
  const auto model = modelOf(kBranches);
  const Node* call = must(mergeRegions(must(findRegions(*model, {{"a"}, {"Conv0"}})), "M", Layout::Nhwc)).at(0);
  EXPECT_THAT(callsOf(model->graph()),
              testing::StartsWith("x_nhwc=Transpose(x); Conv0_nhwc=M(x_nhwc); Conv0=Transpose(Conv0_nhwc); "));
  EXPECT_EQ(callsOf(*call->body()),
            "x_nchw=Transpose(x_nhwc); a=Relu(x_nchw); Conv0=Conv(a); Conv0_nhwc=Transpose(Conv0)");
  EXPECT_EQ(call->result()->type().toString(), "f32[1, 8, 8, 3]");
}

TEST(Merge, ChannelsLastRefusesAShapeThatChangesInPlace) {
  const auto model = modelOf(R"(graph(%x: f32[1, 2, 3, 3]):
    %a: f32[1, 2, 3, 3] = aten.sin.default(%x)
    %t: f32[1, 2, 3, 3] = aten.transpose_.default(%a, 2, 3)
    return (%a)
)");
  EXPECT_ERROR(mergeRegions(must(findRegions(*model, {{"t"}, {"t"}})), "M", Layout::Nhwc), "'a' changes in place");
}

TEST(Merge, ChannelsLastNeedsRanks) {
  const auto model = modelOf(kChain);
  EXPECT_ERROR(mergeRegions(must(findRegions(*model, {{"a"}, {"b"}})), "M", Layout::Nhwc),
               "the rank of 'x' is unknown");
  EXPECT_FALSE(model->edited());
}

}  // namespace
}  // namespace graphmatch
