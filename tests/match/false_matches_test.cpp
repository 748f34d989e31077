#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

std::string atenCall(std::string_view result, std::string_view call) {
  return cat("graph(%x: f32[3, 3], %v: f32[3], %e: f32[0]):\n %y: ", result, " = aten.", call, "\n return (%y)\n");
}

std::string atenPattern(std::string_view call) { return cat("graph(%a, %b?):\n return (", call, ")\n"); }

TEST(FalseMatches, AnAxisCountsInTheRankThatItsOperatorUses) {
  const std::string embedded = atenCall("f32[3, 3, 3]", "diag_embed.default(%x, 0, 0, 1)");
  EXPECT_EQ(matched(embedded, "graph(%a):\n return (diag_embed(%a, 0, -2, -1))"), "");
  EXPECT_EQ(matched(embedded, "graph(%a):\n return (diag_embed(%a, 0, -3, -2))"), "y");
  const std::string joined = atenCall("f32[3, 3]", "cat.default([%e, %x], 0)");
  EXPECT_EQ(matched(joined, "graph(%a):\n return (cat(%a, -1))"), "");
  EXPECT_EQ(matched(joined, "graph(%a):\n return (cat(%a, -2))"), "y");
  const std::string broadcast = atenCall("f32[3]", "cosine_similarity.default(%v, %x, 0)");
  EXPECT_EQ(matched(broadcast, atenPattern("cosine_similarity(%a, %b, -1)")), "");
}

TEST(FalseMatches, OnlyADeclaredAxisComparesModuloTheRank) {
  const std::string model = "dialect aten\ngraph(%x: f32[3, 3]):\n %y = acme.pool.default(%x, dim=1)\n return (%y)\n";
  const std::string pattern = "graph(%a):\n return (acme.pool(%a, dim=-1))\n";
  EXPECT_EQ(matched(model, pattern), "");
  EXPECT_EQ(matched(model, "op acme.pool(Tensor x, int dim @axis(x)) -> Tensor\n" + pattern), "y");
}

TEST(FalseMatches, ManyNumbersCompareWithOneByEachElement) {
  const auto holds = [](std::string_view content, std::string_view guard) {
    const std::string model = cat("dialect onnx(17)\ngraph(%x: f32[2], const %w: f32[2] = ", content,
                                  "):\n %y = Add(%x, %w)\n return (%y)\n");
    return matched(model, cat("graph(%x):\n return (Add(%x, $w))\nwhere ", guard)) == "y";
  };
  EXPECT_FALSE(holds("[0, 0]", "$w != 0"));
  EXPECT_TRUE(holds("[0, 0]", "$w == 0"));
  EXPECT_FALSE(holds("[0, 0]", "not ($w in [0, 1])"));
  EXPECT_TRUE(holds("[1, 2]", "0 != $w"));
  EXPECT_TRUE(holds("[0.1, 0.1]", "$w == 0.1"));
  EXPECT_FALSE(holds("[0, 2]", "$w != 0"));
  EXPECT_TRUE(holds("[0, 2]", "not ($w == 0)"));
  EXPECT_FALSE(holds("[0, 2]", "shape($w) != 2"));
  EXPECT_FALSE(holds("[0, 2]", "%x != 0"));
  EXPECT_FALSE(holds("[0, 2]", "%x != [0, 0]"));
}

TEST(FalseMatches, ConstantsThatDifferOnlyInFormAreNeitherEqualNorUnequal) {
  const auto holds = [](std::string_view second, std::string_view guard) {
    const std::string model = cat("dialect onnx(17)\ngraph(const %p: f32[2] = [0, 0], const %q: ", second,
                                  "):\n %y = acme.Pair(%p, %q)\n return (%y)\n");
    return matched(model, cat("graph():\n return (acme.Pair($p, $q))\nwhere ", guard)) == "y";
  };
  for (const std::string_view zeros : {"f16[2] = [0, 0]", "f32[1, 2] = [0, 0]", "f32[2, 1] = [0, 0]"}) {
    EXPECT_FALSE(holds(zeros, "$p != $q")) << zeros;
    EXPECT_FALSE(holds(zeros, "$p == $q")) << zeros;
    EXPECT_TRUE(holds(zeros, "$p - $q == 0")) << zeros;
  }
  EXPECT_TRUE(holds("f32[2] = [0, 0]", "$p == $q"));
  EXPECT_TRUE(holds("f16[2] = [0, 1]", "$p != $q"));
  EXPECT_TRUE(holds("f32[3] = [0, 0, 0]", "$p != $q"));
}

TEST(FalseMatches, ADtypeEqualsItsCodeInAGuard) {
  const std::string model = "dialect onnx(17)\ngraph(%x: f16[2]):\n %y = Cast(%x, to=1)\n return (%y)\n";
  EXPECT_EQ(matched(model, "graph(%x):\n return (Cast(%x, to=$to))\nwhere $to != f32"), "");
  EXPECT_EQ(matched(model, "graph(%x):\n return (Cast(%x, to=$to))\nwhere $to == f32"), "y");
}

TEST(FalseMatches, AnArgumentThatCannotExistMatchesNothing) {
  const std::string model = atenCall("f32[3, 3]", "add.Tensor(%x, %x)");
  const CapturedLog log;
  EXPECT_EQ(matched(model, atenPattern("add(%a, %b, alhpa=_)")), "");
  EXPECT_THAT(log.text(), HasSubstr("rules.txt:2:10: add has no argument 'alhpa'; did you mean 'alpha'?"));
  EXPECT_EQ(matched(model, atenPattern("add(%a, %b, alhpa=$p?)")), "");
  EXPECT_EQ(matched(model, atenPattern("add.Tensor(%a, %b, _, _)")), "");
  EXPECT_EQ(matched(model, atenPattern("{add, div}(%a, %b, rounding_mode=$mode?)")), "y");
}

TEST(FalseMatches, AKeywordThatNoOperatorOfASetHasMatchesNothing) {
  const std::string model = atenCall("f32[3, 3]", "add.Tensor(%x, %x)");
  for (const std::string_view ops : {"AnyType", "{add, acme.absent}"}) {
    const CapturedLog log;
    EXPECT_EQ(matched(model, atenPattern(cat(ops, "(%a, %b, alhpa=_)"))), "") << ops;
    EXPECT_THAT(log.text(), HasSubstr("'alhpa'; did you mean 'alpha'?")) << ops;
    EXPECT_EQ(matched(model, atenPattern(cat(ops, "(%a, %b, alpha=_)"))), "y") << ops;
  }
}

}  // namespace
}  // namespace graphmatch
