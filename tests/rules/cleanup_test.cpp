#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

std::string aroundSine(std::string_view statements) {
  return program("aten(torch=213)", "%x: f32[2, 4]",
                 cat("%a: f32[2, 4] = aten.sin.default(%x);", statements, "; %y = aten.cos.default(%b); return (%y)"));
}

TEST(Cleanup, RemovesWhatDoesNothing) {
  for (const char* idle :
       {"aten.dropout.default(%a, 0.1, false)", "aten.dropout_.default(%a, 0.0, true)", "aten.to.dtype(%a, f32)",
        "aten.alias.default(%a)", "aten.clone.default(%a)", "aten.contiguous.default(%a)"}) {
    EXPECT_EQ(after("cleanup", aroundSine(cat("%b: f32[2, 4] = ", idle))),
              "%a = aten.sin.default(%x); %y = aten.cos.default(%a); return (%y)")
        << idle;
  }
}

TEST(Cleanup, KeepsWhatDoesSomething) {
  EXPECT_TRUE(leaves("cleanup", aroundSine("%b: f32[2, 4] = aten.dropout.default(%a, 0.1, true)")));
  EXPECT_TRUE(leaves("cleanup", aroundSine("%b: f16[2, 4] = aten.to.dtype(%a, f16)")));
  EXPECT_TRUE(leaves("cleanup", aroundSine("%b = aten.to.dtype(%a, f32)")));
  EXPECT_TRUE(leaves("cleanup", aroundSine("%b = aten.clone.default(%a); %w = aten.add_.Tensor(%a, 1)")));
  EXPECT_TRUE(leaves("cleanup", program("aten", "%x", "%y = aten.clone.default(%x); return (%y)")));
}

TEST(Cleanup, DropsOnlyAssertionsThatTheTypesProve) {
  const std::string model = program("aten(torch=213)", "%x: f32[2, 4]",
                                    "aten._assert_tensor_metadata.default(%x, [2, 4], none, f32); return (%x)");
  EXPECT_EQ(after("cleanup", model), "return (%x)");
  EXPECT_TRUE(leaves("cleanup", with(model, "none, f32", "none, f16")));
  EXPECT_TRUE(leaves("cleanup", with(model, "f32[2, 4]", R"(f32["s0", 4])")));
}

TEST(Cleanup, OnnxOutputsKeepTheirNames) {
  EXPECT_EQ(after("cleanup", program("onnx(17)", "%x: f32[2]",
                                     "%a = Abs(%x); %d, %mask = Dropout(%a); %y = Identity(%d); return (%y)")),
            "%y = Abs(%x); return (%y)");
  EXPECT_TRUE(leaves("cleanup", program("onnx(17)", "%x", "%y = Identity(%x); return (%y)")));
}

TEST(Cleanup, KeepsOnnxDropoutThatMayTrain) {
  const std::string model =
      program("onnx(17)", "%x, const %t: bool[] = [0]", "%d = Dropout(%x, none, %t); %y = Abs(%d); return (%y)");
  EXPECT_EQ(after("cleanup", model), "%y = Abs(%x); return (%y)");
  EXPECT_TRUE(leaves("cleanup", with(model, "[0]", "[1]")));
  EXPECT_TRUE(leaves("cleanup", with(model, "const %t: bool[] = [0]", "%t")));
}

}  // namespace
}  // namespace graphmatch
