#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kNormInputs = "%x: f32[2, 4], %w: f32[4], %b: f32[4]";

std::string atenRmsNorm() {
  return program("aten(torch=213)", kNormInputs,
                 "%r = aten.rsqrt(aten.add(aten.mean(aten.pow(%x, 2), [-1], true), 1e-06));"
                 "%y = aten.mul(%w, aten.mul(%x, %r)); return (%y)");
}

TEST(RmsNorm, TakesInItsWeight) {
  EXPECT_EQ(after("rms_norm", atenRmsNorm()), "%y = aten.rms_norm.default(%x, [4], %w, 1e-06); return (%y)");
  EXPECT_THAT(after("rms_norm", with(atenRmsNorm(), "%w: f32[4]", "%w: f32[2, 1]")), HasSubstr("aten.mul(%w"));
}

TEST(RmsNorm, LeavesNearMisses) {
  EXPECT_TRUE(leaves("rms_norm", with(atenRmsNorm(), "[-1]", "[0]")));
  EXPECT_TRUE(leaves("rms_norm", with(atenRmsNorm(), "true", "false")));
  EXPECT_TRUE(leaves("rms_norm", with(atenRmsNorm(), "1e-06", "1e-06, alpha=2")));
  EXPECT_TRUE(leaves("rms_norm", with(atenRmsNorm(), "f32[2, 4]", "f32[2, ?]")));
}

TEST(RmsNorm, TakesEachOfTheLastAxesOnce) {
  const auto over = [](std::string_view axes) {
    const std::string body =
        cat("%s: f32[2, 3, 4] = Mul(%x, %x); %y = Div(%x, Sqrt(Add(ReduceMean(%s, ", axes, "), 0.5))); return (%y)");
    return after("rms_norm", program("onnx(23)", "%x: f32[2, 3, 4]", body));
  };
  for (const char* axes : {"[-1, -2]", "[1, 2]", "[1, -1]"})
    EXPECT_THAT(over(axes), ::testing::HasSubstr("axis=-2")) << axes;
  for (const char* axes : {"[-2, -2]", "[1, -2]", "[0, 2]"})
    EXPECT_THAT(over(axes), ::testing::HasSubstr("ReduceMean")) << axes;
}

TEST(RmsNorm, SaysWhenTheReleaseLacksTheOperator) {
  EXPECT_THAT(whyNot("rms_norm", with(atenRmsNorm(), "213", "203")), HasSubstr("PyTorch 2.3 lacks rms_norm"));
}

std::string atenLayerNorm() {
  return program("aten(torch=213)", kNormInputs,
                 "%c: f32[2, 4] = aten.sub(%x, aten.mean(%x, [1], true));"
                 "%n = aten.div(%c, aten.sqrt(aten.add(aten.mean(aten.mul(%c, %c), [-1], true), 0.5)));"
                 "%y = aten.add(aten.mul(%n, %w), %b); return (%y)");
}

TEST(LayerNorm, WinsOverRmsNormAndTakesInWeightAndBias) {
  EXPECT_EQ(after("all", atenLayerNorm()), "%y = aten.layer_norm.default(%x, [4], %w, %b, 0.5); return (%y)");
}

TEST(LayerNorm, LeavesNearMisses) {
  EXPECT_TRUE(leaves("layer_norm", with(atenLayerNorm(), "[1]", "[0]")));
  EXPECT_TRUE(leaves("layer_norm", with(atenLayerNorm(), "aten.sub", "aten.add")));
}

TEST(LayerNorm, FollowsTheOpset) {
  const std::string model = program("onnx(17)", cat(kNormInputs, ", const %eps: f32[] = [0.5]"),
                                    "%c: f32[2, 4] = Sub(%x, ReduceMean(%x, axes=[-1]));"
                                    "%n: f32[2, 4] = Div(%c, Sqrt(Add(ReduceMean(Mul(%c, %c), axes=[-1]), %eps)));"
                                    "%y = Add(Mul(%n, %w), %b); return (%y)");
  EXPECT_EQ(after("layer_norm", model), "%y = LayerNormalization(%x, %w, %b, axis=-1, epsilon=0.5); return (%y)");
  EXPECT_THAT(whyNot("layer_norm", with(model, "17", "16")), HasSubstr("opset 16 lacks LayerNormalization"));
}

}  // namespace
}  // namespace graphmatch
