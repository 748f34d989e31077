#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

std::string activation(std::string_view expression) {
  return program("aten(torch=213)", "%x: f32[4], %z: f32[4]", cat("%y = ", expression, "; return (%y)"));
}

TEST(Gelu, FusesTheErfForm) {
  const std::string model = activation("aten.mul(aten.add(aten.erf(aten.div(%x, 1.4142135)), 1), aten.mul(%x, 0.5))");
  EXPECT_EQ(after("gelu", model), "%y = aten.gelu.default(%x); return (%y)");
  EXPECT_TRUE(leaves("gelu", with(model, "1.4142135", "1.414")));
  EXPECT_TRUE(leaves("gelu", with(model, "(%x, 0.5)", "(%z, 0.5)")));
  EXPECT_TRUE(leaves("gelu", with(model, "%x: f32", "%x: i64")));
}

TEST(Gelu, FusesTheTanhForm) {
  const std::string model = activation(
      "aten.mul(%x, aten.div(aten.add(aten.tanh(aten.mul(aten.add(aten.mul(aten.pow(%x, 3.0), 0.044715), %x), "
      "0.7978845608)), 1.0), 2))");
  EXPECT_EQ(after("gelu", model), R"(%y = aten.gelu.default(%x, approximate="tanh"); return (%y))");
  EXPECT_TRUE(leaves("gelu", with(model, "0.044715", "0.0447")));
  EXPECT_TRUE(leaves("gelu", with(model, "3.0", "2.0")));
}

TEST(Silu, NeedsTheSameValueTwice) {
  const std::string model = activation("aten.mul(aten.sigmoid(%x), %x)");
  EXPECT_EQ(after("silu", model), "%y = aten.silu.default(%x); return (%y)");
  EXPECT_TRUE(leaves("silu", with(model, "sigmoid(%x)", "sigmoid(%z)")));
  EXPECT_TRUE(leaves("silu", activation("aten.mul_.Tensor(%x, aten.sigmoid(%x))")));
}

TEST(Silu, BecomesSwishOnlyAtTheOpsetWhereOnnxRuntimeRunsIt) {
  const std::string model = program("onnx(24)", "%x: f32[4]", "%s = Sigmoid(%x); %y = Mul(%x, %s); return (%y)");
  EXPECT_EQ(after("silu", model), "%y = Swish(%x); return (%y)");
  EXPECT_TRUE(leaves("silu", with(model, "24", "25")));
}

TEST(Hardswish, NeedsItsExactConstants) {
  const std::string model = activation("aten.div(aten.mul(%x, aten.hardtanh(aten.add(%x, 3), 0.0, 6.0)), 6)");
  EXPECT_EQ(after("hardswish", model), "%y = aten.hardswish.default(%x); return (%y)");
  EXPECT_TRUE(leaves("hardswish", with(model, "6.0", "5.0")));
  EXPECT_TRUE(leaves("hardswish", with(model, ", 6)", R"(, 6, rounding_mode="floor"))")));
}

}  // namespace
}  // namespace graphmatch
