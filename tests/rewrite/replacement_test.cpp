#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

/// The statements after `acme.Old(%x, $k)` has been replaced, or why it stays.
std::string replacing(std::string_view dialect, std::string_view replacement) {
  const std::string model = cat("dialect ", dialect, "\ngraph(%x: f32[2, 4]):\n %y = acme.Old(%x, 3)\n return (%y)");
  const std::string rule =
      cat("op acme.Old(Tensor x, int k) -> Tensor\ngraph(%x): return (acme.Old(%x, $k))\nreplace:\n", replacement);
  const std::string text = rewritten(model, rule);
  return text.find("acme.Old") == std::string::npos ? text : explained(model, rule);
}

TEST(Replacement, PicksTheOverloadAndTheFormOfTheOpset) {
  EXPECT_EQ(replacing("aten(torch=213)", "return (pow(%x, $k))"), "%y = aten.pow.Tensor_Scalar(%x, 3); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (ReduceMean(%x, [1]))"), "%y = ReduceMean(%x, axes=[1]); return (%y)");
  EXPECT_EQ(replacing("onnx(18)", "return (ReduceMean(%x, [1]))"), "%y = ReduceMean(%x, %axes); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (Clip(%x, max=$k))"), "%y = Clip(%x, none, %k); return (%y)");
  EXPECT_EQ(replacing("onnx(17)", "return (Gelu(%x) | Relu(%x))"), "%y = Relu(%x); return (%y)");
}

TEST(Replacement, AnAlternativeThatFailsLeavesNothingBehind) {
  EXPECT_EQ(replacing("aten", "%y = neg(%x)\nreturn (aten.missing(relu_(%y)) | %y)"),
            "%y = aten.neg.default(%x); return (%y)");
}

TEST(Replacement, SaysWhatCannotBeBuilt) {
  EXPECT_THAT(replacing("onnx(17)", "return (Gelu(%x))"), HasSubstr("rules.txt:4:9: 1 candidate: opset 17 lacks Gelu"));
  EXPECT_THAT(replacing("aten(torch=203)", "return (rms_norm(%x, [4]))"), HasSubstr("PyTorch 2.3 lacks rms_norm"));
  EXPECT_THAT(replacing("aten", "return (aten.rellu(%x))"), HasSubstr("aten.relu"));
  EXPECT_THAT(replacing("aten", "return (gelu(%x, aproximate=\"tanh\"))"), HasSubstr("'approximate'"));
  EXPECT_THAT(replacing("aten", "return (softmax(%x))"), HasSubstr("it needs the argument dim"));
  EXPECT_THAT(replacing("aten", "return (relu_(%x))"), HasSubstr("writes to"));
  EXPECT_THAT(replacing("aten(functional)", "return (relu_(neg(%x)))"), HasSubstr("allows no in-place operator"));
  EXPECT_THAT(replacing("aten", "%n: f32[4] = neg(%x)\nreturn (%n)"), HasSubstr("%n is f32[2, 4], not f32[4]"));
  EXPECT_THAT(replacing("generic", "return ($k)"), HasSubstr("returns 3, which is not a value"));
}

TEST(Replacement, CarriesTheRemainingArguments) {
  EXPECT_EQ(rewritten("graph(%x):\n %y = Pool(%x, 2, mode=\"max\", pad=1)\n return (%y)",
                      "graph(%x): return (Pool@p(%x, ...rest))\nreplace: return (@p(%x, ...rest, pad=0))"),
            "%y = Pool(%x, 2, mode=\"max\", pad=0); return (%y)");
}

TEST(Replacement, ATextGraphNumbersItsInputs) {
  EXPECT_EQ(rewritten("graph(%p, %q):\n %y = Sub(Exp(%p), Log(%q))\n return (%y)",
                      "Exp  Log\nSub+>\nreplace:\n return (F(%2, %1))"),
            "%y = F(%q, %p); return (%y)");
}

TEST(Replacement, CannotBuildAListWithoutBounds) {
  std::string doubling = "$l0 = [1]\n";
  for (int i = 0; i < 40; ++i) append(doubling, "$l", i + 1, " = [$l", i, ", $l", i, "]\n");
  EXPECT_THAT(replacing("generic", doubling + "return (F(%x, $l40))"), HasSubstr("a list is too large"));
}

}  // namespace
}  // namespace graphmatch
