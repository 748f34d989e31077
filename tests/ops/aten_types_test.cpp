#include "ops/aten_types.h"

#include "base/text.h"
#include "ops/aten_layout.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

Type atenResultOf(std::string_view call) {
  const std::unique_ptr<Model> model = modelOf(cat(R"(
    graph(%x: f32[2, 3, 4], %h: f16[4], %i: i64[3, 1], %s: f64[], %w: f32[5, 4], %d: f32["s0", 4],
          %image: f32[1, 3, 9, 9], %kernel: f32[6, 3, 3, 3], %untyped):
        return (aten.)",
                                                   call, ')'));
  Operators operators(*model);
  return inferAtenResult(*model->graph().lastNode(), operators);
}

TEST(AtenTypes, InfersWhatIsPlain) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"add.Tensor(%h, %i)", "f16[3, 4]"},
      {"mul.Tensor(%h, %s)", "f16[4]"},
      {"mul.Tensor(%h, %d)", "f32[\"s0\", 4]"},
      {"gt.Scalar(%x, 0)", "bool[2, 3, 4]"},
      {"to.dtype(%x, bf16)", "bf16[2, 3, 4]"},
      {"mean.dim(%x, [-1], true)", "f32[2, 3, 1]"},
      {"sum.default(%x)", "f32[]"},
      {"linear.default(%x, %w)", "f32[2, 3, 5]"},
      {"matmul.default(%d, %h)", "f32[\"s0\"]"},
      {"reshape.default(%x, [-1, 4])", "f32[6, 4]"},
      {"unsqueeze.default(%h, -1)", "f16[4, 1]"},
      {"cat.default([%w, %w], 1)", "f32[5, 8]"},
      {"permute.default(%x, [2, 0, 1])", "f32[4, 2, 3]"},
      {"conv2d.default(%image, %kernel, none, [2, 2], [1, 1])", "f32[1, 6, 5, 5]"},
  };
  for (const auto& [call, type] : cases) EXPECT_EQ(atenResultOf(call).toString(), type) << call;
}

TEST(AtenTypes, DoesNotGuess) {
  for (const char* call : {"add.Tensor(%x, %untyped)", "add.Tensor(%d, %w)", "mul.Tensor(%i, 0.5)",
                           "div.Tensor(%i, %i)", "nonzero.default(%x)", "reshape.default(%d, [-1, 2])",
                           "transpose.int(%x, 0, 7)", "conv2d.default(%image, %kernel, none, [0, 0])"}) {
    EXPECT_EQ(atenResultOf(call).toString(), "?") << call;
  }
}

TEST(AtenLayout, FindsWhatDependsOnStrides) {
  const auto dependent = [](std::string_view result) {
    const std::unique_ptr<Model> model = modelOf(cat("graph(%x):\n%n = aten.neg.default(%x)\nreturn (", result, ')'));
    Operators operators(*model);
    GraphFacts facts(model->graph(), operators);
    const Node* node = findStrideDependent(model->graph().firstNode()->result(), facts);
    return std::string(node ? atenBaseName(node->op()) : "");
  };
  EXPECT_EQ(dependent("aten.view.default(aten.relu.default(%n), [4])"), "view");
  EXPECT_EQ(dependent("aten.view.default(aten.contiguous.default(%n), [4])"), "");
  EXPECT_EQ(dependent("aten.relu_.default(aten.reshape.default(%n, [4]))"), "");
  EXPECT_EQ(dependent("aten.relu_.default(aten.reshape.default(%n, [4])), %n"), "reshape");
}

TEST(AtenTypes, ATransposeKeepsTheOrderInMemory) {
  EXPECT_THAT(memoryOrder(atenResultOf("transpose.int(%x, 0, 2)")), testing::ElementsAre(2, 1, 0));
}

}  // namespace
}  // namespace graphmatch
