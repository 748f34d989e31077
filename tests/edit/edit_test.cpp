#include "graphmatch/edit/edit.h"

#include <algorithm>

#include "graphmatch/io/io.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

std::unique_ptr<Model> editable() {
  return modelOf(R"(dialect onnx(17)
graph(%x: f32[1, 1, 4, 4], const %w: f32[1, 1, 1, 1] = [2], const %sizes: i64[2] = [1, -1]):
    %c: f32[1, 1, 4, 4] = Conv(%x, %w)
    %p: f32[1, 1, 2, 2] = MaxPool(%c, kernel_shape=[2, 2], strides=[2, 2])
    %r: f32[1, 4] = Reshape(%p, %sizes)
    %y: f32[1, 4] = Clip(%r)
    return (%y)
)");
}

std::string typeOfOutput(const Model& model) { return model.graph().outputs()[0]->type().toString(); }

TEST(PointEdits, TypesFollowAnArgument) {
  const std::unique_ptr<Model> model = editable();
  ASSERT_OK(setArgument(*model, "c", "strides", "[2, 1]"));
  EXPECT_EQ(typeOfOutput(*model), "f32[1, 2]");
}

TEST(PointEdits, TypesFollowABypassAndAWeight) {
  const std::unique_ptr<Model> model = editable();
  ASSERT_OK(bypass(*model, "p"));
  EXPECT_EQ(typeOfOutput(*model), "f32[1, 16]");
  ASSERT_OK(setWeights(*model, {{"sizes", must(Tensor::fromInts(DType::I64, {2}, std::vector<int64_t>{8, 2}))}}));
  EXPECT_EQ(typeOfOutput(*model), "f32[8, 2]");
}

TEST(PointEdits, AnInputGetsAWeightOrAnotherValue) {
  const std::unique_ptr<Model> model = editable();
  ASSERT_OK(setArgument(*model, "y", "max", "6"));
  ASSERT_OK(setArgument(*model, "p", "X", "%x"));
  EXPECT_EQ(bodyOf(model->graph()),
            "%p = MaxPool(%x, kernel_shape=[2, 2], strides=[2, 2]); %r = Reshape(%p, %sizes); %y = Clip(%r, none, "
            "%max); return (%y)");
}

TEST(PointEdits, WhatTheKernelRejectsIsRefused) {
  EXPECT_ERROR(setArgument(*editable(), "c", "kernel_shape", "[3, 3]"), "could then not run");
  const std::unique_ptr<Model> model = must(loadModel(projectFile("docs/examples/model.pt2")));
  EXPECT_ERROR(setArgument(*model, "conv2d", "bias", "%p_head_bias"), "could then not run");
  EXPECT_ERROR(setArgument(*model, "batch_norm", "running_mean", "none"), "could then not run");
  EXPECT_ERROR(setArgument(*model, "conv2d", "stride", "[1, 1, 1]"), "could then not run");
  EXPECT_FALSE(model->edited());
}

TEST(PointEdits, AWeightGetsItsNewKeyOrKeepsItsOld) {
  const std::unique_ptr<Model> model = must(loadModel(projectFile("docs/examples/model.pt2")));
  EXPECT_ERROR(rename(*model, "head.bias", "forward"), "cannot call an attribute 'forward'");
  EXPECT_ERROR(rename(*model, "head.bias", "a..b"), "cannot call an attribute ''");
  EXPECT_ERROR(rename(*model, "head.bias", "stem"), "'stem' is a module");
  EXPECT_ERROR(rename(*model, "head.bias", "head.weight.shift"), "'head.weight' is a weight");
  ASSERT_OK(rename(*model, "head.bias", "stem.0.shift"));
  const std::unique_ptr<Model> again = must(loadModel(Bytes(must(saveToString(*model, Format::Pt2))), "m.pt2"));
  const auto keyOf = [](const Value* input) { return input->stored().key; };
  EXPECT_EQ(std::ranges::count(again->graph().inputs(), "stem.0.shift", keyOf), 1);
}

TEST(PointEdits, AWindowMustFit) {
  const std::unique_ptr<Model> model = editable();
  EXPECT_ERROR(setArgument(*model, "c", "auto_pad", "SAME"), "SAME_UPPER");
  EXPECT_ERROR(setArgument(*model, "c", "strides", "[1]"), "must have 2 numbers");
  EXPECT_ERROR(setArgument(*model, "p", "strides", "[0, 0]"), "must be positive");
}

TEST(PointEdits, ReadersMustTakeTheNewElements) {
  const std::unique_ptr<Model> cast = modelOf(R"(dialect onnx(17)
graph(%x: f32[2], %n: i8[2]):
    %a: f32[2] = Cast(%n, to=1)
    %y: f32[2] = Add(%a, %x)
    return (%y)
)");
  EXPECT_ERROR(setArgument(*cast, "a", "to", "f16"), "must have one dtype");
  EXPECT_ERROR(bypass(*cast, "a"), "'n' would be i8 and 'x' f32");
  const std::unique_ptr<Model> quantised = modelOf(R"(dialect tflite
graph(%x: i8[1, 2]{scale=0.5, zero_point=0}, const %order: i32[2] = [1, 0]):
    %a: i8[1, 2]{scale=1, zero_point=0} = ADD(%x, %x)
    %y: i8[2, 1]{scale=1, zero_point=0} = TRANSPOSE(%a, %order)
    return (%y)
)");
  EXPECT_ERROR(bypass(*quantised, "a"), "'y' could then not run: it is made for i8[1, 2]{scale=1");
}

TEST(PointEdits, AFailedOneChangesNothing) {
  const std::unique_ptr<Model> model = editable();
  const Tensor three = must(Tensor::fromInts(DType::I64, {2}, std::vector<int64_t>{3, 3}));
  EXPECT_ERROR(setArgument(*model, "c", "stride", "2"), "did you mean 'strides'?");
  EXPECT_ERROR(setArgument(*model, "c", "strides", "[2, "), "in '[2, '");
  EXPECT_ERROR(setArgument(*model, "c", "group", "tanh"), "group");
  EXPECT_ERROR(setArgument(*model, "c", "X", "%y"), "'y' would be read before it is defined");
  EXPECT_ERROR(setWeights(*model, {{"sizes", three}}), "'r' could then not run");
  EXPECT_ERROR(setWeights(*model, {{"w", three}}), "'w' is f32[1, 1, 1, 1], and cannot take i64[2]");
  EXPECT_ERROR(setWeights(*model, {{"size", three}}), "did you mean 'sizes'?");
  EXPECT_ERROR(rename(*model, "c", "p"), "already called 'p'");
  EXPECT_ERROR(addOutput(*model, "c", must(parseType("f32[2]"))), "not f32[2]");
  EXPECT_ERROR(addOutput(*model, "y"), "an output already");
  EXPECT_ERROR(dropOutput(*model, "y"), "the only output");
  EXPECT_ERROR(bypass(*model, "nothing"), "no node is called 'nothing'");
  EXPECT_FALSE(model->edited());
}

TEST(PointEdits, ADroppedOutputTakesItsCallsAlong) {
  const std::unique_ptr<Model> model = editable();
  ASSERT_OK(addOutput(*model, "c"));
  ASSERT_OK(dropOutput(*model, "y"));
  ASSERT_OK(rename(*model, "c", "features"));
  EXPECT_EQ(bodyOf(model->graph()), "%features = Conv(%x, %w); return (%features)");
  EXPECT_EQ(namesOf(model->graph().inputs()), "x w");
}

constexpr std::string_view kInPlace = R"(graph(%x: f32[2]):
    %n: f32[2] = aten.neg.default(%x)
    %e: f32[2] = aten.exp.default(%n)
    %r: f32[2] = aten.relu_.default(%e)
    return (%r)
)";

TEST(PointEdits, AnOutputIsCopiedBeforeItIsOverwritten) {
  const std::unique_ptr<Model> model = modelOf(kInPlace);
  ASSERT_OK(addOutput(*model, "e"));
  EXPECT_THAT(bodyOf(model->graph()),
              testing::EndsWith("%e = aten.clone.default(%e_1); %r = aten.relu_.default(%e_1); return (%r, %e)"));
}

TEST(PointEdits, ABypassLetsNoWriteReachTheCaller) {
  const std::unique_ptr<Model> model = modelOf(kInPlace);
  ASSERT_OK(bypass(*model, "e"));
  EXPECT_ERROR(bypass(*model, "n"), "writes to it later");
}

TEST(PointEdits, WeightsGoByGlob) {
  const std::unique_ptr<Model> model = must(loadModel(projectFile("docs/examples/model.pt2")));
  EXPECT_EQ(join(must(weightsOf(*model, "head.*")), " ", std::mem_fn(&NamedTensor::name)), "head.weight head.bias");
  EXPECT_ERROR(weightsOf(*model, "head.bais"), "did you mean 'head.bias'?");
}

TEST(PointEdits, ATypeMayLackItsQuotes) {
  EXPECT_EQ(must(parseType("f32[1, n, ?, \"m\"]")).toString(), "f32[1, \"n\", ?, \"m\"]");
  EXPECT_ERROR(parseType("f33[1]"), "expected a type");
}

}  // namespace
}  // namespace graphmatch
