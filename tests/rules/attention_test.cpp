#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;

std::string maskedAttention() {
  return program("aten(torch=213)", "%q: f32[2, 3, 4], %k: f32[2, 5, 4], %v: f32[2, 5, 6], %m: f32[3, 5]",
                 "%t: f32[2, 4, 5] = aten.transpose(%k, 2, 1); %qk: f32[2, 3, 5] = aten.matmul(%q, %t);"
                 "%s: f32[2, 3, 5] = aten.div(%qk, 4.0); %z: f32[2, 3, 5] = aten.add(%s, %m);"
                 "%p: f32[2, 3, 5] = aten.softmax(%z, -1); %y: f32[2, 3, 6] = aten.matmul(%p, %v); return (%y)");
}

TEST(Attention, PassesScaleAndMask) {
  EXPECT_THAT(after("attention", maskedAttention()),
              HasSubstr("aten.scaled_dot_product_attention.default(%q, %k, %v, %m, scale=0.25)"));
  EXPECT_THAT(after("attention", with(maskedAttention(), "aten.div", "aten.mul")), HasSubstr("scale=4.0"));
}

TEST(Attention, LeavesNearMisses) {
  EXPECT_TRUE(leaves("attention", with(maskedAttention(), "%z, -1", "%z, 1")));
  EXPECT_TRUE(leaves("attention", with(maskedAttention(), "%m: f32", "%m: bool")));
  EXPECT_TRUE(leaves("attention", with(maskedAttention(), "%m: f32[3, 5]", "%m: f32[7, 2, 3, 5]")));
  EXPECT_TRUE(leaves("attention", with(maskedAttention(), "return (%y)", "return (%y, %p)")));
}

TEST(Attention, AFillMustBeLargeEnoughToAbsorbTheScores) {
  const std::string model =
      with(with(maskedAttention(), "%m: f32", "%m: bool"), "aten.add(%s, %m)", "aten.masked_fill(%s, %m, -inf)");
  EXPECT_THAT(after("attention", model), HasSubstr("scaled_dot_product_attention"));
  EXPECT_THAT(after("attention", with(model, "-inf", "-1e9")), HasSubstr("aten.masked_fill.Scalar(%q"));
  EXPECT_TRUE(leaves("attention", with(model, "-inf", "-10000.0")));
}

TEST(Attention, AFillBeyondTheDtypeBecomesWhatWhereMadeOfIt) {
  const auto filled = [](std::string_view fill) {
    const std::string body =
        cat("%qk: f16[3, 5] = aten.matmul(%q, %k); %z: f16[3, 5] = aten.where.ScalarOther(%m, %qk, ", fill,
            "); %p: f16[3, 5] = aten.softmax(%z, -1); %y: f16[3, 6] = aten.matmul(%p, %v); return (%y)");
    return after("attention",
                 program("aten(torch=213)", "%q: f16[3, 4], %k: f16[4, 5], %v: f16[5, 6], %m: bool[3, 5]", body));
  };
  EXPECT_THAT(filled("-1e9"), HasSubstr("%logical_not, -inf)"));
  EXPECT_THAT(filled("-65510.0"), HasSubstr("%logical_not, -65504)"));
}

}  // namespace
}  // namespace graphmatch
