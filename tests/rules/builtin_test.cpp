#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

TEST(BuiltinRules, EverySetIsARuleFileThatParsesWithoutWarnings) {
  const CapturedLog log;
  ASSERT_FALSE(builtinRuleSets().empty());
  for (const BuiltinRuleSet& set : builtinRuleSets()) {
    EXPECT_EQ(rulesOf(must(builtinRuleText(set.name))).size(), must(builtinRules(set.name)).size()) << set.name;
  }
  EXPECT_EQ(log.text(), "");
}

TEST(BuiltinRules, SuggestsTheNearestName) { EXPECT_ERROR(builtinRules("rmsnorm"), "did you mean 'rms_norm'?"); }

TEST(BuiltinRules, TnnMovesTheActivationIntoTheLayer) {
  const std::string model =
      program("tnn", "%x",
              "%c = Convolution(%x, group=1, input_channels=3, output_channels=8, kernel_h=1, "
              "kernel_w=1, stride_h=1, stride_w=1, pad_h=0, pad_w=0); %y = ReLU(%c); return (%y)");
  EXPECT_THAT(after("tnn", model), ::testing::EndsWith("pad_w=0, activation=1); return (%y)"));
  EXPECT_THAT(after("tnn", with(model, "ReLU", "ReLU6")), ::testing::EndsWith("activation=2); return (%y)"));
  EXPECT_TRUE(leaves("tnn", with(model, "pad_w=0", "pad_w=0, activation=2")));
  EXPECT_TRUE(leaves("tnn", with(model, "Convolution", "QuantizedConvolution")));
  EXPECT_TRUE(leaves("tnn", with(model, "return (%y)", "return (%y, %c)")));
}

TEST(BuiltinRules, OnnxRuntimeFusesOnlyWhatItsKernelsTake) {
  const std::string model = program("onnx(16)", "%x: f32[1, 2, 4, 4], %w: f32[2, 1, 1, 1]",
                                    "%c = Conv(%x, %w, group=2); %y = Relu(%c); return (%y)");
  EXPECT_EQ(after("onnxruntime", model),
            R"(%y = com.microsoft.FusedConv(%x, %w, activation="Relu", group=2); return (%y))");
  EXPECT_TRUE(leaves("onnxruntime", with(model, "%x: f32", "%x: f64")));
}

TEST(BuiltinRules, FastGeluNeedsAnAxis) {
  const std::string model =
      program("onnx(16)",
              "%x: f32[2], const %c: f32[] = [0.044715], const %k: f32[] = [0.7978846], const %one: f32[] = [1], "
              "const %half: f32[] = [0.5], const %three: f32[] = [3]",
              "%t = Tanh(Mul(Add(%x, Mul(Pow(%x, %three), %c)), %k));"
              "%y = Mul(Mul(%x, %half), Add(%t, %one)); return (%y)");
  EXPECT_EQ(after("onnxruntime", model), "%y = com.microsoft.FastGelu(%x); return (%y)");
  EXPECT_TRUE(leaves("onnxruntime", with(model, "f32[2]", "f32[]")));
}

TEST(BuiltinRules, DoesNotMissWhatAnotherRuleTook) {
  const std::string model =
      program("onnx(17)", "%x: f32[1, 1, 2], const %w: f32[1, 1, 1] = [2], const %s: f32[1] = [1]",
              "%y = BatchNormalization(Conv(%x, %w), %s, %s, %s, %s); return (%y)");
  EXPECT_EQ(after("fold_batch_norm", model).find("BatchNormalization"), std::string::npos);
  EXPECT_EQ(whyNot("fold_batch_norm", model).find("no node is"), std::string::npos);
}

}  // namespace
}  // namespace graphmatch
