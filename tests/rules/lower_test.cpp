#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

/// One call, and a change to it after which it must stay.
struct LoweredCall {
  std::string_view dialect;
  std::string_view inputs;
  std::string_view call;
  std::string_view from;
  std::string_view to;
};

const std::vector<LoweredCall> kLoweredCalls = {
    {"aten", "%x: f32[2, 8]", "aten.rms_norm(%x, [8])", "f32", "f16"},
    {"aten", "%x: f32[2, 8], %w: f32[3, 8], %b: f32[3]", "aten.linear(%x, %w, %b)", "f32", "f16"},
    {"aten", "%x: f32[2, 8]", "aten.hardtanh(%x, 0, 6)", "6)", "5)"},
    {"aten", "%x: f32[2, 2, 3], const %s: f32[2] = [1, 2]",
     "aten.batch_norm(%x, none, %s, %s, %s, false, 0.1, 0, false)", "[1, 2]", "[0, 2]"},
    {"aten", "%x: f32[1, 2, 3, 4]", "aten.scaled_dot_product_attention(%x, %x, %x, none, 0.0, true)", "0.0", "0.5"},
    {"onnx(23)", "%x: f32[1, 2, 3, 4]", "Attention(%x, %x, %x, softcap=0.0)", "0.0", "30.0"},
    {"onnx(24)", "%x: f32[1, 2, 3, 4], %m: f32[3, 3]", "Attention(%x, %x, %x, %m)", "[3, 3]", "[3, 1]"},
    {"onnx(17)", "%x: f32[2, 8], %w: f32[8]", "LayerNormalization(%x, %w, stash_type=1)", "=1", "=16"},
    {"onnx(15)", "%x: f32[2, 2], const %s: f32[2] = [1, 2]", "BatchNormalization(%x, %s, %s, %s, %s, training_mode=0)",
     "=0", "=1"},
    {"onnx(11)", "%x: f32[2, 3, 4]", "Softmax(%x)", "(11)", "(6)"},
    {"onnx(20)", "%x: f32[256]", "Gelu(%x)", "f32", "f64"},
    {"onnx(13)",
     "%x: u8[2, 4], const %s: f32[] = [0.5], const %z: u8[] = [3], %w: u8[4, 2], const %t: f32[2] = [1, 2], "
     "const %o: u8[2] = [0, 1]",
     "QLinearMatMul(%x, %s, %z, %w, %t, %o, %s, %z)", "(13)", "(12)"},
    {"tflite", "%x: f32[256]", "GELU(%x)", "f32[256]", "i8[256]{scale=0.5}"},
    {"tensorflow", "%x: f32[8]", "LeakyRelu(%x, alpha=1.5)", "f32", "i32"},
    {"tensorflow", "%x: f32[1, 2, 2, 2], const %s: f32[2] = [1, 2]",
     R"(FusedBatchNormV3(%x, %s, %s, %s, %s, data_format="NCHW", is_training=false))", "false", "true"},
};

TEST(Lowering, EachRuleHoldsAndKnowsItsLimit) {
  const std::vector<Rule> rules =
      rulesOf(cat(must(builtinRuleText("lower")), "\n", must(builtinRuleText("lower_softmax"))));
  for (const LoweredCall& each : kLoweredCalls) {
    const std::string text = program(each.dialect, each.inputs, cat("%y = ", each.call, "; return (%y)"));
    const std::unique_ptr<Model> model = modelOf(text);
    EXPECT_GT(applyVerified(*model, rules, {.verify = TrialOptions()}).verification.verified, 0U) << text;
    const std::string nearMiss = with(text, each.from, each.to);
    EXPECT_EQ(rewritten(nearMiss, rules), bodyOf(modelOf(nearMiss)->graph()));
  }
}

TEST(Lowering, StatisticsThatAreReadKeepTheirOperator) {
  const std::string model =
      program("aten", "%x: f32[2, 8]",
              "%y: f32[2, 8], %mean: f32[2, 1], %spread: f32[2, 1] = aten.native_layer_norm(%x, [8], none, none, 1e-5);"
              "return (%y)");
  EXPECT_FALSE(leaves("lower", model));
  EXPECT_TRUE(leaves("lower", with(model, "return (%y)", "return (%y, %mean)")));
}

TEST(Lowering, CaffeAndTnnGetPlainLayers) {
  EXPECT_THAT(after("lower", program("caffe", "%x: f32[1, 2], const %s: f32[2] = [1, 2], const %f: f32[1] = [2]",
                                     "%y = BatchNorm(%x, %s, %s, %f); return (%y)")),
              ::testing::StartsWith("%y = Scale(%x, "));
  const std::string model = program("tnn", "%x",
                                    "%y = Convolution(%x, group=1, input_channels=3, output_channels=8, kernel_h=1, "
                                    "kernel_w=1, stride_h=1, stride_w=1, pad_h=0, pad_w=0, activation=2); return (%y)");
  EXPECT_THAT(after("lower", model), ::testing::HasSubstr("%y = ReLU6("));
  EXPECT_TRUE(leaves("lower", with(model, "activation=2", "activation=256")));
}

}  // namespace
}  // namespace graphmatch
