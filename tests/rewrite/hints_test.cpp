#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kOnnxSum = R"(dialect onnx(17)
  graph(%in: f32[2], const %e: f32[] = [0.5]):
    %y = Add(%in, %e)
    return (%y))";

std::string sumAs(std::string_view replacement) { return ruleText("Add(%x, $eps)", replacement); }

TEST(Hints, AFunctionOfAValuePointsToTheOperator) {
  const std::string aten = "graph(%in: f32[2]):\n %y = aten.neg.default(%in)\n return (%y)\n";
  EXPECT_THAT(explained(aten, ruleText("neg(%x)", "sqrt(%x)")),
              HasSubstr("when %x is not known; for the operator, write aten.sqrt"));
  EXPECT_THAT(rewritten(aten, ruleText("neg(%x)", "aten.sqrt(%x)")), HasSubstr("aten.sqrt.default(%in)"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("abs(%x)")), HasSubstr("for the operator, write Abs"));
}

TEST(Hints, ArithmeticOnAValuePointsToTheOperator) {
  EXPECT_THAT(explained(kOnnxSum, sumAs("%x ** 0.5")), HasSubstr("when %x is not known; for the operator, write Pow"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("-%x")), HasSubstr("write Neg"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("cast(%x, f32)")), HasSubstr("write Cast(%x, to=f32)"));
  EXPECT_THAT(rewritten(kOnnxSum, sumAs("Cast(%x, to=f32)")), HasSubstr("Cast(%in, to=1)"));
  EXPECT_THAT(explained(kOnnxSum, sumAs("if(%x, %x, $eps)")), HasSubstr("a condition is decided at rewrite time"));
}

TEST(Hints, AWeightAsAnAttributePointsToItsNumber) {
  EXPECT_THAT(explained(kOnnxSum, sumAs("npu.AddEps(%x, epsilon=$eps)")), HasSubstr("write item($eps)"));
  EXPECT_THAT(rewritten(kOnnxSum, sumAs("npu.AddEps(%x, epsilon=item($eps))")), HasSubstr("epsilon=0.5"));
}

TEST(Hints, AMergedOperatorWithOverloadsIsCalledOnlyIfItIsDeclared) {
  const std::string model = R"(dialect aten
    graph(%x: f32[2]):
      %a: f32[2] = acme.Op(%x, body @Op)
      %y: f32[2] = aten.neg.default(%a)
      return (%y)
    subgraph Op(%p: f32[2]):
      %q: f32[2] = aten.neg.default(%p)
      return (%q))";
  const std::string rule = "graph(%x):\n return (neg(%x))\nreplace:\n return (acme.Op(x=%x))\n";
  EXPECT_THAT(explained(model, rule), HasSubstr("acme.Op cannot be called without its body"));
  EXPECT_THAT(rewritten(model, "op acme.Op(Tensor x) -> Tensor\n" + rule), HasSubstr("%y = acme.Op.default("));
}

}  // namespace
}  // namespace graphmatch
