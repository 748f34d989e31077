#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

std::string negationOf(std::string_view input, int opset) {
  return cat("dialect onnx(", opset, ")\ngraph(", input, "):\n %y = Neg(%x)\n return (%y)\n");
}

/// A main graph that returns `call`, and the functions.
std::string calling(std::string_view call, std::string_view functions) {
  return cat("dialect onnx(17)\ngraph(%x, %c):\n %y = ", call, "\n return (%y)\n", functions);
}

constexpr std::string_view kClipping = R"(
function local.Clip(%p, %lo):
  %q = Clip(%p, %lo)
  return (%q)
function local.Outer(%p, %lo):
  %q = local.Clip(%p, %lo)
  return (%q)
)";

TEST(OnnxNewCalls, AxesCountFromTheFrontOnlyWhereTheyMust) {
  const std::string unsqueeze = ruleText("Neg(%x)", "Squeeze(Unsqueeze(%x, [-1]), [-1])");
  EXPECT_THAT(rewritten(negationOf("%x: f32[2, 3]", 10), unsqueeze), HasSubstr("Unsqueeze(%x, axes=[2])"));
  EXPECT_THAT(rewritten(negationOf("%x: f32[2, 3]", 11), unsqueeze), HasSubstr("Unsqueeze(%x, axes=[-1])"));
  EXPECT_THAT(explained(negationOf("%x", 10), unsqueeze), HasSubstr("the rank is unknown"));
  EXPECT_THAT(rewritten(negationOf("%x", 10), ruleText("Neg(%x)", "Softmax(%x, axis=-1)")), HasSubstr("axis=-1"));
  EXPECT_THAT(rewritten(negationOf("%x", 17), ruleText("Neg(%x)", "Transpose(%x, perm=[-1, -2])")),
              HasSubstr("perm=[1, 0]"));
}

TEST(OnnxNewCalls, OnlyACertainFaultIsRefused) {
  const std::string square = ruleText("Neg(%x)", "MatMul(%x, %x)");
  EXPECT_THAT(explained(negationOf("%x: f32[2, 3]", 17), square),
              HasSubstr("cannot call MatMul: f32[2, 3] cannot be multiplied by f32[2, 3]"));
  EXPECT_THAT(rewritten(negationOf(R"(%x: f32["n", 3])", 17), square), HasSubstr("MatMul"));
  const std::string join = ruleText("Neg(%x)", "Concat(%x, axis=5)");
  EXPECT_THAT(explained(negationOf("%x: f32[2, 3]", 17), join), HasSubstr("the axis 5 is out of range for rank 2"));
  EXPECT_THAT(rewritten(negationOf("%x", 17), join), HasSubstr("Concat"));
}

TEST(OnnxNewCalls, TwoRewritesDoNotCloseACycleTogether) {
  const std::unique_ptr<Model> model = modelOf(calling("local.F(%x)", R"(
function local.F(%p):
  %q = Neg(%p)
  return (%q)
function local.G(%p):
  %q = Abs(%p)
  return (%q))"));
  const std::string rules =
      cat("rule f\n", ruleText("Neg(%x)", "local.G(%x)"), "rule g\n", ruleText("Abs(%x)", "local.F(%x)"));
  const RewriteReport report = applyVerified(*model, rulesOf(rules), {.explain = true});
  EXPECT_EQ(report.rules.at(0).applied + report.rules.at(1).applied, 1);
  EXPECT_THAT(report.nearMisses.at(0).toString(), HasSubstr("local.F would call itself through local.G"));
}

TEST(OnnxNewCalls, AnOmittedInputReachesNoOperatorThatNeedsIt) {
  const std::string toMax = ruleText("Clip(%x, %lo)", "Max(%x, %lo)", "%x, %lo");
  for (const std::string_view call : {"local.Clip(%x)", "local.Clip(%x, None)", "local.Outer(%x)"})
    EXPECT_THAT(explained(calling(call, kClipping), toMax), HasSubstr("Max needs 'lo'")) << call;

  const auto bodyAfter = [](std::string_view call, const std::string& rule) {
    const std::unique_ptr<Model> model = modelOf(calling(call, kClipping));
    applyVerified(*model, rulesOf(rule));
    return bodyOf(*model->functions().front());
  };
  EXPECT_THAT(bodyAfter("local.Outer(%x, %c)", toMax), HasSubstr("Max"));
  EXPECT_THAT(bodyAfter("local.Clip(%x)", ruleText("Clip(%x, %lo)", "Clip(Abs(%x), %lo)", "%x, %lo")),
              HasSubstr("Abs"));
}

TEST(OnnxNewCalls, ACallOfAFunctionFitsIt) {
  const std::string model = calling("Neg(%x)", kClipping);
  const std::string omitting = ruleText("Neg(%x)", "local.Outer(%x)");
  EXPECT_THAT(rewritten(model, omitting), HasSubstr("local.Outer(%x)"));
  EXPECT_THAT(explained(model, ruleText("Neg(%x)", "local.Outer()")), HasSubstr("Clip needs 'p'"));
  EXPECT_THAT(explained(model, ruleText("Neg(%x)", "local.Outer(%x, %x, %x)")), HasSubstr("takes only 2 inputs"));
}

}  // namespace
}  // namespace graphmatch
