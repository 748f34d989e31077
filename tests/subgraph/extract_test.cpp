#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// The inputs and the calls that are left, or the error, which must have changed nothing.
std::string extractedFrom(std::string_view text, const Bounds& bounds) {
  const auto model = modelOf(text);
  const auto region = extractRegion(*model, bounds);
  EXPECT_EQ(model->edited(), region.ok());
  if (!region.ok()) return errorOf(region);
  const Graph& graph = model->graph();
  return cat(namesOf(graph.inputs()), " | ", callsOf(graph), " | ", namesOf(graph.outputs()));
}

TEST(Extract, WithoutStartsKeepsWhatTheEndsNeed) {
  EXPECT_EQ(extractedFrom(kBranches, {{}, {"MaxPool0", "Conv0"}}),
            "x z | a=Relu(x); Conv0=Conv(a); MaxPool0=MaxPool(z) | MaxPool0 Conv0");
}

TEST(Extract, OutsideValuesBecomeInputs) {
  EXPECT_EQ(extractedFrom(kBranches, {{"MaxPool0", "Conv0"}, {"Concat0"}}),
            "z a Deconv0 | Conv0=Conv(a); MaxPool0=MaxPool(z); Concat0=Concat(Conv0 Deconv0 MaxPool0) | Concat0");
}

constexpr std::string_view kSkip = R"(graph(%x: f32[2]):
    %a: f32[2] = aten.sin.default(%x)
    %b: f32[2] = aten.cos.default(%a)
    aten._assert_tensor_metadata.default(%b)
    %c: f32[2] = aten.exp.default(%b)
    %d: f32[2] = aten.add.Tensor(%c, %a)
    return (%d)
)";

TEST(Extract, WithStartsAValueThatIsUsedOutsideFollowsTheEnds) {
  EXPECT_THAT(extractedFrom(kSkip, {{"x"}, {"c"}}), testing::EndsWith("| c a"));
  EXPECT_THAT(extractedFrom(kSkip, {{}, {"c"}}), testing::EndsWith("| c"));
}

TEST(Extract, AValueThatIsOverwrittenAfterItsOutsideUseIsNoOutput) {
  EXPECT_THAT(extractedFrom(R"(graph(%x: f32[2]):
    %a: f32[2] = aten.sin.default(%x)
    %b: f32[2] = aten.cos.default(%a)
    %c: f32[2] = aten.relu_.default(%a)
    return (%b, %c)
)",
                            {{"a"}, {"c"}}),
              testing::EndsWith("| c"));
}

constexpr std::string_view kWrites = R"(graph(%x: f32[2, 2]):
    %mask: f32[2, 2] = aten.ones.default([2, 2])
    %m: f32[2, 2] = aten.triu_.default(%mask)
    %y: f32[2, 2] = aten.sin.default(%x)
    %row: f32[2] = aten.select.int(%y, 0, 0)
    %w: f32[2] = aten.mul_.Scalar(%row, 2)
    %z: f32[2, 2] = aten.add.Tensor(%y, %mask)
    %r: f32[2, 2] = aten.relu_.default(%z)
    return (%r, %y)
)";

TEST(Extract, KeepsConstantComputationsWithTheirWrites) {
  EXPECT_EQ(extractedFrom(kWrites, {{"z"}, {"z"}}),
            "y | mask=aten.ones.default(); m=aten.triu_.default(mask); z=aten.add.Tensor(y mask) | z");
}

TEST(Extract, AGraphOutputIncludesLaterWrites) {
  EXPECT_EQ(extractedFrom(kWrites, {{}, {"y"}}),
            "x | y=aten.sin.default(x); row=aten.select.int(y); w=aten.mul_.Scalar(row) | y");
}

TEST(Extract, WarnsOnBothSidesOfAWriteThatNeitherPartHas) {
  const CapturedLog log;
  EXPECT_THAT(extractedFrom(kWrites, {{"z"}, {"z"}}), testing::EndsWith("| z"));
  EXPECT_THAT(log.text(), testing::HasSubstr("the input 'y' must be passed as it is after 'w' has written to it"));
  const std::string withInnerEnd = with(std::string(kWrites), "%r, %y", "%r");
  EXPECT_THAT(extractedFrom(withInnerEnd, {{}, {"y"}}), testing::EndsWith("| y"));
  EXPECT_THAT(log.text(), testing::HasSubstr("the output 'y' is as it is before 'w' writes to it"));
}

TEST(Extract, IsSilentWhereOnlyTheWriterReadsAnEnd) {
  const CapturedLog log;
  EXPECT_THAT(extractedFrom(kWrites, {{}, {"z"}}), testing::EndsWith("| z"));
  EXPECT_EQ(log.text(), "");
}

TEST(Extract, RefusesToCutAViewFromTheStorageThatIsReadThroughIt) {
  EXPECT_THAT(extractedFrom(R"(graph(%x: f32[2, 2]):
    %row: f32[2] = aten.select.int(%x, 0, 1)
    %y: f32[2] = aten.as_strided.default(%row, [2], [1], 1)
    return (%y)
)",
                            {{"y"}, {"y"}}),
              testing::HasSubstr("'y' reads the storage behind the view 'row'"));
}

TEST(Extract, RefusesToSeparateViewsThatAWriteJoins) {
  EXPECT_THAT(extractedFrom(kWrites, {{"w"}, {"z"}}), testing::HasSubstr("'row' and 'y' would be separate"));
}

TEST(Extract, RefusesAnEndThatIsOverwritten) {
  EXPECT_THAT(extractedFrom(kWrites, {{}, {"z", "r"}}), testing::HasSubstr("'r' overwrites the end 'z'"));
}

TEST(Extract, AConstantThatDataIsWrittenToIsAnInput) {
  EXPECT_EQ(extractedFrom(R"(graph(%x: f32[2]):
    %sum: f32[2] = aten.zeros.default([2])
    %w: f32[2] = aten.add_.Tensor(%sum, %x)
    %y: f32[2] = aten.sin.default(%sum)
    return (%y)
)",
                          {{"y"}, {"y"}}),
            "sum | y=aten.sin.default(sum) | y");
}

}  // namespace
}  // namespace graphmatch
