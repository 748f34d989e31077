#include "graphmatch/simplify/simplify.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

TEST(RaiseOpset, MovesAttributesToInputs) {
  const auto model = modelOf(program("onnx(11)", "%x: f32[2, 1]", "%y = Squeeze(%x, axes=[1]); return (%y)"));
  EXPECT_ERROR(raiseOpset(*model, 10), "cannot be lowered");
  ASSERT_OK(raiseOpset(*model, 13));
  const Node& squeeze = *model->graph().outputs()[0]->producer();
  EXPECT_EQ(squeeze.argument("axes"), nullptr);
  EXPECT_THAT(must(squeeze.operands()[1]->constant()->toInts()), ::testing::ElementsAre(1));
}

TEST(RaiseOpset, ARefusalChangesNothing) {
  const std::string text =
      program("onnx(11)", "%x: f32[2, 1]", "%y = RandomNormalLike(Squeeze(%x, axes=[1])); return (%y)");
  const auto model = modelOf(text);
  EXPECT_ERROR(raiseOpset(*model, 22), "cannot raise RandomNormalLike 'y' to opset 22");
  EXPECT_EQ(bodyOf(model->graph()), bodyOf(modelOf(text)->graph()));
  EXPECT_EQ(model->info().opsets.at(""), 11);
  EXPECT_ERROR(raiseOpset(*modelOf(program("aten(torch=213)", "%x", "return (%x)")), 22), "has no opset");
}

}  // namespace
}  // namespace graphmatch
