// Any number of operands, and symbolic sizes as arguments.
#include "rules/rule_test.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;

TEST(Spreads, TakeAnyNumberOfOperands) {
  const std::string rule =
      "graph(%first, %rest): return (Join(%first, %rest...))\nreplace: return (Tie(%rest..., %first))";
  EXPECT_EQ(rewritten("graph(%a, %b, %c):\n%y = Join(%a, %b, %c)\nreturn (%y)", rule),
            "%y = Tie(%b, %c, %a); return (%y)");
  EXPECT_EQ(rewritten("graph(%a):\n%y = Join(%a)\nreturn (%y)", rule), "%y = Tie(%a); return (%y)");
}

TEST(Spreads, OfConstantsTakeOnlyConstants) {
  const std::string rule = "graph(): return (Concat($parts..., axis=0))\nreplace: return (Abs(concat($parts, 0)))";
  const std::string model = program("onnx(18)", "const %a: f32[1] = [1], const %b: f32[1] = [2]",
                                    "%y = Concat(%a, %b, %a, axis=0); return (%y)");
  EXPECT_THAT(rewritten(model, rule), HasSubstr("%y = Abs("));
  EXPECT_THAT(rewritten(with(model, "const %b: f32[1] = [2]", "%b"), rule), HasSubstr("%y = Concat("));
}

TEST(SymbolicSizes, AreComputedByTheGraph) {
  const std::string onnxRule = "graph(%x): return (Flatten(%x))\nreplace: return (Reshape(%x, [dim(%x, 0), -1]))";
  EXPECT_THAT(rewritten(program("onnx(13)", R"(%x: f32["n", 2, 2])", "%y = Flatten(%x); return (%y)"), onnxRule),
              ::testing::ContainsRegex("Shape.%x.*Gather.*Concat.*%y = Reshape"));
  const std::string atenRule = "graph(%x): return (flatten(%x, 1))\nreplace: return (view(%x, [dim(%x, 0), -1]))";
  EXPECT_THAT(rewritten(program("aten", R"(%x: f32["n", 2, 2])", "%y = aten.flatten(%x, 1); return (%y)"), atenRule),
              HasSubstr("aten.sym_size.int(%x, 0)"));
}

TEST(SymbolicSizes, MustBeThoseOfAnInput) {
  const std::string rule =
      "graph(%x):\n%y = Flatten(%x, axis=2)\nreturn (%y)\nreplace: return (Reshape(%x, shape(%y)))";
  EXPECT_THAT(
      explained(program("onnx(18)", R"(%x: f32["n", "m"])", R"(%y: f32["m*n", 1] = Flatten(%x, axis=2); return (%y))"),
                rule),
      HasSubstr("no input of the match has it"));
}

}  // namespace
}  // namespace graphmatch
