#include "support/graphs.h"

namespace graphmatch {
namespace {

TEST(NestedGraphs, NewWeightsAreHoistedAndOldOnesDropped) {
  const std::unique_ptr<Model> model = modelOf(R"(
    graph(%p, %x, const %k: f32[2] = [2, 4]):
        %y = higher_order.cond(%p, @yes, @no, [%x, %k])
        return (%y)
    subgraph yes(%x, %k): return (aten.div.Tensor(%x, %k))
    subgraph no(%x, %k): return (aten.neg.default(%x)))");
  applyVerified(*model,
                rulesOf("graph(%x): return (div(%x, $k))\nreplace:\n $inverse = 1 / $k\n return (mul(%x, $inverse))"));
  EXPECT_EQ(toText(model->graph()), R"(graph(%p, %x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %y = higher_order.cond(%p, @yes, @no, [%x, %p_inverse])
    return (%y)

subgraph yes(%x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %v = aten.mul.Tensor(%x, %p_inverse)  # by rules
    return (%v)

subgraph no(%x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %v = aten.neg.default(%x)
    return (%v)
)");
}

TEST(NestedGraphs, AMatchStaysInOneGraph) {
  EXPECT_EQ(matched(R"(dialect onnx(17)
                       graph(%p, %x):
                           %n = Neg(%x)
                           return (If(%p, then_branch=@yes, captures %n))
                       subgraph yes(%n):
                           %a = Neg(%n)
                           %b = Neg(%a)
                           return (%b))",
                    "Neg\nNeg"),
            "a b");
}

}  // namespace
}  // namespace graphmatch
