#include "graphmatch/simplify/simplify.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

TEST(FixSizes, TypesFollow) {
  const auto model =
      modelOf(program("onnx(18)", R"(%x: f32["n", "m"], %z: f32["n"])", "%y = Flatten(%x, axis=2); return (%y)"));
  ASSERT_OK(fixSizes(*model, {.shapes = {{"x", {2, 3}}}}));
  EXPECT_EQ(model->graph().inputs()[1]->type().toString(), "f32[2]");
  EXPECT_EQ(model->graph().outputs()[0]->type().toString(), "f32[6, 1]");
}

TEST(FixSizes, AContradictionChangesNothing) {
  const auto model = modelOf(program("onnx(18)", R"(%x: f32["n", "n", 4])", "%y = Sin(%x); return (%y)"));
  EXPECT_ERROR(fixSizes(*model, {.shapes = {{"x", {2, 3, 4}}}}), "n would be 2, not 3");
  EXPECT_ERROR(fixSizes(*model, {.shapes = {{"x", {2, 2, 5}}}}), "exported for a size of 4");
  EXPECT_ERROR(fixSizes(*model, {.shapes = {{"x", {2, 2}}}}), "the ranks differ");
  EXPECT_ERROR(fixSizes(*model, {.shapes = {{"z", {2}}}}), "has no input 'z'");
  EXPECT_ERROR(fixSizes(*model, {.dims = {{"m", 2}}}), "they have 'n'");
  EXPECT_TRUE(model->graph().inputs()[0]->type().shape.value()[0].isSymbolic());
}

}  // namespace
}  // namespace graphmatch
