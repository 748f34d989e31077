// `%rest...` stands for any number of operands.
#include "support/graphs.h"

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

}  // namespace
}  // namespace graphmatch
