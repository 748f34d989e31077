#include "rewrite/refusals.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

constexpr std::string_view kFuseSiblings = R"(
  graph(%x, %y): return (A(%x), B(%x, %y))
  replace:
      %a, %b = AB(%x, %y)
      return (%a, %b))";

TEST(Splice, MovesEarlyUsersBehindTheReplacement) {
  EXPECT_EQ(
      rewritten("graph(%x):\n %a = A(%x)\n %u = U(%a)\n %v = V(%u)\n %y = Y(%x)\n %b = B(%x, %y)\n return (%v, %b)",
                kFuseSiblings),
      "%y = Y(%x); %a, %b = AB(%x, %y); %u = U(%a); %v = V(%u); return (%v, %b)");
}

TEST(Splice, RefusesACycleAndPrintsIt) {
  expectRefused("graph(%x):\n %a = A(%x)\n %u = U(%a)\n %y = Y(%u)\n %b = B(%x, %y)\n return (%b)", kFuseSiblings,
                "it would make a cycle: 'a' -> 'u' -> 'y' -> 'b'");
}

TEST(Splice, MovesNothingThatHasSideEffects) {
  expectRefused("graph(%x):\n %a = A(%x)\n Assert(%a)\n %y = Y(%x)\n %b = B(%x, %y)\n return (%b)", kFuseSiblings,
                "it would have to move 'Assert'");
}

TEST(Splice, ReplacesAllOutputsAtOnce) {
  EXPECT_EQ(rewritten("graph(%x):\n %a = A(%x)\n %b = B(%x)\n %y = Sub(%a, %b)\n return (%y)",
                      "graph(%x):\n %b = B(%x)\n return (A(%x), %b)\nreplace: return (%b, C(%x))"),
            "%b_1 = B(%x); %b = C(%x); %y = Sub(%b_1, %b); return (%y)");
}

TEST(Splice, AnInnerValueMayBeUsedOutsideOnlyWithKeep) {
  const std::string_view model = "graph(%x):\n %a = A(%x)\n %b = B(%a)\n %c = C(%a)\n return (%b, %c)";
  expectRefused(model, "graph(%x): return (B(A(%x)))\nreplace: return (AB(%x))",
                "'a' is also used outside the match, by 'c'");
  EXPECT_EQ(rewritten(model, "graph(%x):\n keep %a = A(%x)\n return ({B, C}(%a))\nreplace: return (F(%x))"),
            "%b = F(%x); %c = F(%x); return (%b, %c)");
}

TEST(Splice, ErasesOnlyWhatItOrphaned) {
  EXPECT_EQ(
      rewritten(R"(graph(%x, %y):
                             %dead = aten.neg.default(%x)
                             %pure = aten.neg.default(%x)
                             %drawn = aten.rand_like.default(%x)
                             %c = aten.where.self(%pure, %drawn, %y)
                             return (%c))",
                "graph(%y): return (where(_, _, %y))\nreplace: return (clone(%y))"),
      "%dead = aten.neg.default(%x); %drawn = aten.rand_like.default(%x); %c = aten.clone.default(%y); return (%c)");
}

TEST(Splice, GraphOutputsKeepTheirNames) {
  const std::string_view drop = "graph(%x): return ({Dropout, Identity}(%x))\nreplace: return (%x)";
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %r = Relu(%x)\n %out = Dropout(%r)\n return (%out)", drop),
            "%out = Relu(%x); return (%out)");
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %out = Dropout(%x)\n return (%out)", drop),
            "%out = Identity(%x); return (%out)");
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %r = Relu(%x)\n %out = Dropout(%r)\n return (%r, %out)", drop),
            "%r = Relu(%x); %out = Identity(%r); return (%r, %out)");
  expectRefused("dialect tnn\ngraph(%x):\n %out = Dropout(%x)\n return (%out)", drop, "'out' must keep its name");
}

TEST(Splice, RefusesAnotherType) {
  expectRefused("graph(%x: f32[2, 3]):\n %y: f32[3, 2] = aten.t.default(%x)\n return (%y)",
                "graph(%x): return (t(%x))\nreplace: return (alias(%x))",
                "gives f32[2, 3] where the match gives f32[3, 2]");
}

}  // namespace
}  // namespace graphmatch
