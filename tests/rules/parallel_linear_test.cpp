#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kSiblingWeights =
    "const %u: f32[2, 2] = [1, 2, 3, 4], const %v: f32[1, 2] = [5, 6], const %w: f32[2, 2] = [7, 8, 9, 10], "
    "const %b: f32[2] = [11, 12], const %c: f32[1] = [13]";

std::string siblings(std::string_view dialect, std::string_view body) {
  return program(dialect, cat("%x: f32[3, 2], %other: f32[3, 2], ", kSiblingWeights), body);
}

std::string joined(std::string_view model) { return after("parallel_linear", model); }

/// The whole model after the rules, so that its weights show.
std::string joinedWithWeights(std::string_view text) {
  const auto model = modelOf(text);
  applyVerified(*model, must(builtinRules("parallel_linear")));
  return toText(model->graph());
}

std::string threeLinears() {
  return siblings("aten(torch=213)",
                  "%q: f32[3, 2] = aten.linear(%x, %u, %b); %k: f32[3, 1] = aten.linear(%x, %v);"
                  "%p: f32[3, 2] = aten.linear(%x, %w); %y: f32[3, 5] = aten.cat([%q, %k, %p], 1); return (%y)");
}

TEST(ParallelLinear, KeepsTheOrderAndFillsInBiases) {
  const std::string text = joinedWithWeights(threeLinears());
  EXPECT_THAT(text, HasSubstr("f32[5, 2] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0]"));
  EXPECT_THAT(text, HasSubstr("f32[5] = [11.0, 12.0, 0.0, 0.0, 0.0]"));
  EXPECT_THAT(text, HasSubstr("[2, 1, 2], -1)"));
  EXPECT_THAT(text, Not(HasSubstr("clone")));
}

TEST(ParallelLinear, CopiesOnlyThePartThatIsReturnedWithAnother) {
  const std::string text = joined(with(threeLinears(), "return (%y)", "return (%q, %k, %y)"));
  EXPECT_THAT(text, HasSubstr("aten.clone"));
  EXPECT_THAT(text, Not(HasSubstr("%p = aten.clone")));
}

TEST(ParallelLinear, CopiesAPartThatIsWritten) {
  EXPECT_THAT(joined(with(threeLinears(), "%y: f32", "%z: f32[3, 2] = aten.relu_(%q)\n%y: f32")),
              HasSubstr("%q = aten.clone"));
}

TEST(ParallelLinear, LeavesNearMissesOfLinear) {
  const std::string model = with(threeLinears(), "aten.linear(%x, %v)", "aten.linear(%other, %v)");
  EXPECT_FALSE(leaves("parallel_linear", model));
  for (const auto& [from, to] : {std::pair("(%x, %w)", "(%x, %u)"),
                                 {"(%x, %u, %b)", "(%x, %u, %c)"},
                                 {"const %w: f32[2, 2] = [7, 8, 9, 10]", "%w: f32[2, 2]"},
                                 {"%p: f32", "%t: f32[3, 2] = aten.relu_(%x)\n%p: f32"}}) {
    EXPECT_TRUE(leaves("parallel_linear", with(model, from, to))) << to;
  }
}

TEST(ParallelLinear, SeesThroughTheViewsOfCoreAten) {
  const std::string model = siblings("aten(torch=213)",
                                     "%r: f32[3, 2] = aten.view(%x, [3, 2]); %t: f32[2, 2] = aten.permute(%u, [1, 0]);"
                                     "%q: f32[3, 2] = aten.addmm(%b, %r, %t); %d: f32[3, 2] = aten.clone(%x);"
                                     "%s: f32[3, 2] = aten.view(%d, [3, 2]); %k: f32[3, 2] = aten.mm(%s, %w);"
                                     "%y: f32[3, 2] = aten.mul(%q, %k); return (%y)");
  EXPECT_THAT(joinedWithWeights(model), HasSubstr("f32[4, 2] = [1.0, 2.0, 3.0, 4.0, 7.0, 9.0, 8.0, 10.0]"));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "%r, %t)", "%r, %t, beta=2)")));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "clone(%x)", "clone(%other)")));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "%k: f32", "%e: f32[3, 2] = aten.relu_(%d)\n%k: f32")));
}

TEST(ParallelLinear, JoinsMatMulsWithTheirBiases) {
  const std::string model =
      siblings("onnx(11)", "%q = Add(MatMul(%x, %u), %b); %k = Add(%c, MatMul(%x, Transpose(%v))); return (%q, %k)");
  EXPECT_THAT(joined(model), HasSubstr("%q, %k = Split("));
  EXPECT_THAT(joined(model), HasSubstr("split=[2, 1]"));
  EXPECT_THAT(joinedWithWeights(model), HasSubstr("f32[2, 3] = [1.0, 2.0, 5.0, 3.0, 4.0, 6.0]"));
  EXPECT_THAT(joinedWithWeights(with(model, "Add(%c,", "Mul(%c,")), HasSubstr("f32[3] = [11.0, 12.0, 0.0]"));
  EXPECT_THAT(joined(with(model, "%b: f32[2]", "%b: f32[1, 1, 2]")), HasSubstr("%q = Add("));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "(%x, %u)", "(%u, %w)")));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "(%x, %u)", "(%x, DequantizeLinear(Cast(%u, to=3), %c))")));
  EXPECT_TRUE(leaves("parallel_linear", with(model, "onnx(11)", "onnx(10)")));
}

TEST(ParallelLinear, JoinsGemms) {
  const std::string model =
      siblings("onnx(18)", "%q: f32[3, 2] = Gemm(%x, %u, %b); %k: f32[3, 1] = Gemm(%x, %v, transB=1); return (%q, %k)");
  EXPECT_THAT(joinedWithWeights(model), HasSubstr("f32[3, 2] = [1.0, 3.0, 2.0, 4.0, 5.0, 6.0]"));
  for (const char* miss : {"%u, %b, alpha=2.0)", "%u, %b, beta=2.0)", "%u, %other)", "%u, %c)"})
    EXPECT_TRUE(leaves("parallel_linear", with(model, "%u, %b)", miss))) << miss;
}

TEST(ParallelLinear, EndsInOneSplitOfUpToSixParts) {
  for (const bool isOnnx : {true, false}) {
    const std::string_view dialect = isOnnx ? "onnx(18)" : "aten(torch=213)";
    const std::string_view product = isOnnx ? "MatMul" : "aten.mm";
    std::string inputs = "%x: f32[3, 1]";
    std::string body;
    std::string results;
    for (int count = 1; count <= 6; ++count) {
      append(inputs, ", const %w", count, ": f32[1, 1] = [", count, "]");
      append(body, "%y", count, ": f32[3, 1] = ", product, "(%x, %w", count, ");");
      append(results, count > 1 ? ", " : "", "%y", count);
      const std::string reader = isOnnx ? cat("Sum(", results, ')') : cat("aten.cat([", results, "])");
      const std::string model = program(dialect, inputs, cat(body, "%z = ", reader, "; return (%z)"));
      EXPECT_THAT(joined(model), HasSubstr(cat(results, " = "))) << count;
    }
  }
}

TEST(ParallelLinear, LeavesOtherSplitsAlone) {
  EXPECT_TRUE(leaves("parallel_linear", program("onnx(11)", "%x: f32[4]",
                                                "%ab, %c = Split(%x, split=[2, 2]); %a, %b = Split(%ab, split=[1, 1]);"
                                                "return (%a, %b, %c)")));
}

}  // namespace
}  // namespace graphmatch
