#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

using ::testing::ElementsAre;

// With eps = 1, the two channels are scaled by 1 and 2.
constexpr std::string_view kFoldInputs =
    "%x: f32[1, 2, 3], const %w: f32[2, 2, 1] = [1, 2, 3, 4], const %gamma: f32[2] = [2, 6], "
    "const %beta: f32[2] = [10, 20], const %mean: f32[2] = [1, 2], const %var: f32[2] = [3, 8]";

std::string atenFold(std::string_view op) {
  return program("aten(torch=213)", kFoldInputs,
                 cat("%c = ", op,
                     "(%x, %w); %y = aten.batch_norm.default(%c, %gamma, %beta, %mean, %var, false, 0.1, 1.0, true); "
                     "return (%y)"));
}

std::string onnxFold(std::string_view op) {
  return program(
      "onnx(13)", kFoldInputs,
      cat("%c = ", op, "(%x, %w); %y = BatchNormalization(%c, %gamma, %beta, %mean, %var, epsilon=1.0); return (%y)"));
}

/// The weight and then the bias of the one node that is left.
std::vector<double> folded(std::string_view text) {
  const auto model = modelOf(text);
  applyVerified(*model, must(builtinRules("fold_batch_norm")));
  EXPECT_EQ(model->graph().size(), 1);
  std::vector<double> numbers;
  for (const Value* weight : model->graph().lastNode()->operands().subspan(1)) {
    for (const double number : must(weight->constant()->toDoubles())) numbers.push_back(number);
  }
  return numbers;
}

TEST(FoldBatchNorm, ScalesEachOutputChannel) {
  EXPECT_THAT(folded(atenFold("aten.conv1d.default")), ElementsAre(1, 2, 6, 8, 9, 16));
  EXPECT_THAT(folded(onnxFold("Conv")), ElementsAre(1, 2, 6, 8, 9, 16));
}

TEST(FoldBatchNorm, ScalesTheSecondAxisOfATransposedWeight) {
  EXPECT_THAT(folded(atenFold("aten.conv_transpose1d.default")), ElementsAre(1, 4, 3, 8, 9, 16));
  EXPECT_THAT(folded(onnxFold("ConvTranspose")), ElementsAre(1, 4, 3, 8, 9, 16));
}

TEST(FoldBatchNorm, LeavesNearMisses) {
  const std::string aten = atenFold("aten.conv1d.default");
  EXPECT_TRUE(leaves("fold_batch_norm", with(aten, "false", "true")));
  EXPECT_TRUE(leaves("fold_batch_norm", with(aten, "%x: f32[1, 2, 3]", "%x: f32[2, 2]")));
  EXPECT_TRUE(leaves("fold_batch_norm", with(aten, "return (%y)", "return (%y, %c)")));
  EXPECT_TRUE(leaves("fold_batch_norm", with(aten, "return", "%m = aten.add_.Tensor(%mean, 1)\nreturn")));
  EXPECT_TRUE(leaves("fold_batch_norm", with(onnxFold("Conv"), "%y =", "%y, %m, %v, %sm, %sv =")));
}

TEST(FoldBatchNorm, RefusesAWeightThatOverflowsItsDtype) {
  const std::string model =
      with(atenFold("aten.conv1d.default"), "f32[2, 2, 1] = [1, 2, 3, 4]", "f16[2, 2, 1] = [1, 2, 3, 60000]");
  EXPECT_THAT(whyNot("fold_batch_norm", model), ::testing::HasSubstr("does not fit f16"));
}

TEST(FoldBatchNorm, LeavesAnInfiniteScale) {
  for (const std::string& model : {atenFold("aten.conv1d.default"), onnxFold("Conv")})
    EXPECT_TRUE(leaves("fold_batch_norm", with(model, "[3, 8]", "[3, -1]")));
}

}  // namespace
}  // namespace graphmatch
