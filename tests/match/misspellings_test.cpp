#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kAtenRelu = "graph(%x: f32[3, 3]):\n %y: f32[3, 3] = aten.relu.default(%x)\n return (%y)\n";

std::string warnings(std::string_view model, std::string_view rules) {
  const CapturedLog log;
  rewritten(model, rules);
  return log.text();
}

TEST(Misspellings, AnOperatorGetsAWarningWithoutExplain) {
  EXPECT_THAT(warnings(kAtenRelu, "sigmiod"), HasSubstr("no operator is called 'sigmiod'; did you mean 'sigmoid'?"));
  EXPECT_THAT(warnings(kAtenRelu, "aten.sigmiod"), HasSubstr("did you mean 'aten.sigmoid'?"));
  EXPECT_EQ(warnings(kAtenRelu, "sigmoid"), "");
  EXPECT_EQ(warnings(kAtenRelu, "acme.absent"), "");
  const std::string onnx = "dialect onnx(17)\ngraph(%x: f32[2]):\n %y = npu.Relu(%x)\n return (%y)\n";
  EXPECT_THAT(warnings(onnx, "Sofmax"), HasSubstr("did you mean 'Softmax'?"));
  EXPECT_THAT(warnings(onnx, "npu.Rleu"), HasSubstr("did you mean 'npu.Relu'?"));
  EXPECT_EQ(warnings(onnx, "rule r for aten\ngraph(%x):\n return (relu(%x))"), "");
}

TEST(Misspellings, AnOverloadOrADomainGetsAWarningToo) {
  EXPECT_THAT(warnings(kAtenRelu, "aten.add.Tensr"), HasSubstr("did you mean 'aten.add.Tensor'?"));
  const std::string onnx = "dialect onnx(17)\ngraph(%x: f32[2]):\n %y = Relu(%x)\n return (%y)\n";
  EXPECT_THAT(warnings(onnx, "com.microsoft.FastGleu"), HasSubstr("did you mean 'com.microsoft.FastGelu'?"));
  EXPECT_THAT(warnings(onnx, "com.microsfot.FastGelu"), HasSubstr("did you mean 'com.microsoft.FastGelu'?"));
  EXPECT_THAT(warnings(onnx, "ai.onnx.Relu"), HasSubstr("did you mean 'Relu'?"));
  EXPECT_THAT(warnings(onnx, ruleText("Relu(%x)", "com.microsoft.FastGleu(%x)")),
              HasSubstr("did you mean 'com.microsoft.FastGelu'?"));
  EXPECT_EQ(warnings(onnx, ruleText("Relu(%x)", "acme.FastGelu(%x)")), "");
}

}  // namespace
}  // namespace graphmatch
