#include "frameworks/torch/dialect/types.h"

#include "base/text.h"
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
  return aten::inferResults(*model->graph().lastNode(), operators).value_or(std::vector<Type>(1))[0];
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
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"add.Tensor(%x, %untyped)", "?"},  {"add.Tensor(%d, %w)", "f32[*]"},
      {"mul.Tensor(%i, 0.5)", "?[3, 1]"}, {"div.Tensor(%i, %i)", "?[3, 1]"},
      {"nonzero.default(%x)", "?"},       {"squeeze.default(%d)", "f32[*]"},
      {"signbit.default(%h)", "bool[4]"}, {"float_power.Tensor_Scalar(%h, 2)", "?[4]"},
  };
  for (const auto& [call, type] : cases) EXPECT_EQ(atenResultOf(call).toString(), type) << call;
}

TEST(AtenTypes, WorksOutSymbolicSizes) {
  EXPECT_EQ(atenResultOf("reshape.default(%d, [-1, 2])").toString(), "f32[\"2*s0\", 2]");
  EXPECT_EQ(atenResultOf("cat.default([%d, %w, %d])").toString(), "f32[\"2*s0 + 5\", 4]");
  EXPECT_EQ(atenResultOf("slice.Tensor(%d, 0, 1)").toString(), "f32[\"-(min(s0, 1)) + s0\", 4]");
}

TEST(AtenTypes, UnknownStridesStayUnknown) {
  EXPECT_FALSE(atenResultOf("transpose.int(%x, 0, 2)").strides);
  EXPECT_FALSE(atenResultOf("neg.default(%x)").strides);
  EXPECT_EQ(atenResultOf("contiguous.default(%x)").strides, (Shape{12, 4, 1}));
}

}  // namespace
}  // namespace graphmatch
