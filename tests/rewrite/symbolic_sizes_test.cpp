// Symbolic sizes as arguments of a replacement.
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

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
