#include "frameworks/onnx/dialect/opset_steps.h"

#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "base/word_list.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

/// The call's first input, which every operator here has.
Value* dataOf(const RaisedCall& call) {
  if (!call.input(0)) fail("it has no input");
  return call.input(0);
}

void moveToInput(RaisedCall& call, std::string_view name, size_t input, DType dtype = DType::I64) {
  const Term numbers = call.takeAttribute(name);
  if (!numbers.isNone()) call.setInput(input, call.constant(numbers, dtype, name));
}

/// Moves an attribute to an input that must have the dtype of the data.
void moveToInputLikeData(RaisedCall& call, std::string_view name, size_t input) {
  constexpr int64_t kOpsetWithCastLike = 15;
  const DType dtype = dataOf(call)->type().dtype;
  if (call.attribute(name).isNone()) return;
  if (dtype == DType::F32 || dtype == DType::F64) return moveToInput(call, name, input, dtype);
  const Argument number = Argument::positional(call.constant(call.takeAttribute(name), DType::F32, name));
  if (dtype != DType::Unknown) {
    call.setInput(input, call.precede("Cast", {number, Argument::keyword("to", Term::integer(codeOfDtype(dtype)))}));
  } else if (call.opset() >= kOpsetWithCastLike) {
    call.setInput(input, call.precede("CastLike", {number, Argument::positional(dataOf(call))}));
  } else {
    fail("the dtype of its input is unknown, which only opset ", kOpsetWithCastLike, " and later can cope with");
  }
}

void moveAxes(RaisedCall& call) { moveToInput(call, "axes", 1); }

void dropSpatial(RaisedCall& call) {
  if (call.takeAttribute("spatial") == Term::integer(0)) fail("later opsets have no spatial=0");
}

void refuseTraining(RaisedCall& call) {
  if (call.node().results().size() > 1) fail("its results for training have another meaning from opset 14");
}

void refuseUsedMask(RaisedCall& call) {
  const std::span<Value* const> results = call.node().results();
  if (results.size() > 1 && results[1]->useCount() > 0) fail("its mask has another dtype from opset 10");
}

void moveSliceBounds(RaisedCall& call) {
  moveToInput(call, "starts", 1);
  moveToInput(call, "ends", 2);
  moveToInput(call, "axes", 3);
}

void moveClipBounds(RaisedCall& call) {
  moveToInputLikeData(call, "min", 1);
  moveToInputLikeData(call, "max", 2);
}

void movePads(RaisedCall& call) {
  moveToInput(call, "pads", 1);
  if (call.attribute("value") == Term::floating(0)) call.takeAttribute("value");
  moveToInputLikeData(call, "value", 2);
}

/// Opset 10 rounds a position down where it enlarges an axis, and up where it shrinks one.
std::string_view nearestModeOf(const RaisedCall& call) {
  if (call.node().op() == "Upsample") return "floor";
  const Tensor* stored = call.input(1) ? call.input(1)->constant() : nullptr;
  if (!stored) fail("how it rounds depends on its scales, which are not constant");
  const std::vector<double> scales = orFail(stored->toDoubles(limits::kRank));
  if (std::all_of(scales.begin(), scales.end(), [](double scale) { return scale >= 1; })) return "floor";
  if (std::all_of(scales.begin(), scales.end(), [](double scale) { return scale <= 1; })) return "ceil";
  fail("it enlarges one axis and shrinks another, which round differently");
}

void spellOutResize(RaisedCall& call) {
  const Term mode = call.attribute("mode");
  if (mode.isNone() || mode.text() == "nearest") call.setAttribute("nearest_mode", Term::string(nearestModeOf(call)));
  if (mode.text() == "bilinear") call.setAttribute("mode", Term::string("linear"));
  call.setAttribute("coordinate_transformation_mode", Term::string("asymmetric"));
  call.setInput(2, call.input(1));
  call.setInput(1, call.constant(Term::list({}), DType::F32, "roi"));
}

void dropEmptyResizeInputs(RaisedCall& call) {
  if (call.attribute("coordinate_transformation_mode").text() == "tf_half_pixel_for_nn")
    fail("later opsets have no tf_half_pixel_for_nn");
  for (const size_t index : {1, 2}) {
    const Tensor* content = call.input(index) ? call.input(index)->constant() : nullptr;
    if (content && content->elementCount() == 0) call.setInput(index, nullptr);
  }
}

/// Before opset 13, these work on all axes from `axis` on together.
void normaliseAlongOneAxis(RaisedCall& call) {
  const Term given = call.attribute("axis");
  const int64_t axis = given.isNone() ? 1 : given.asInt();
  const Shape shape = dataOf(call)->type().shape.value_or(Shape());
  const int64_t first = axis < 0 ? axis + std::ssize(shape) : axis;
  const auto isOne = [](const Dim& size) { return size == 1; };
  const bool isInRange = first >= 0 && first < std::ssize(shape);
  const bool coversOneAxis = axis == -1 || (isInRange && std::all_of(shape.begin() + first + 1, shape.end(), isOne));
  const bool isLast = first + 1 == std::ssize(shape);
  if (coversOneAxis) return call.setAttribute("axis", Term::integer(isLast ? -1 : axis));
  const Argument data = Argument::positional(dataOf(call));
  call.reshapeResult(call.precede("Shape", {data}));
  call.setInput(0, call.precede("Flatten", {data, Argument::keyword("axis", Term::integer(axis))}));
  call.setAttribute("axis", Term::integer(-1));
}

void countParts(RaisedCall& call) {
  if (!call.input(1)) call.setAttribute("num_outputs", Term::integer(std::ssize(call.node().results())));
}

void moveTransformAxis(RaisedCall& call) {
  if (call.attribute("axis").isNone()) call.setAttribute("axis", Term::integer(1));
  moveToInput(call, "axis", 2);
}

void renameSamplingMode(RaisedCall& call) {
  const std::string_view mode = call.attribute("mode").text();
  if (isAmong(mode, "bilinear bicubic")) call.setAttribute("mode", Term::string(mode.substr(2)));
}

/// The scale and the bias were for each group, and are now for each channel.
void repeatForChannels(RaisedCall& call) {
  const Shape shape = dataOf(call)->type().shape.value_or(Shape());
  const int64_t groups = call.attribute("num_groups").asInt();
  if (shape.size() < 2 || !shape[1].isStatic() || groups <= 0) fail("its number of channels is unknown");
  const auto shaped = [&](std::string_view op, Value* value, std::initializer_list<int64_t> sizes) {
    return call.precede(op, {Argument::positional(value), Argument::positional(call.vectorOf(sizes))});
  };
  for (const size_t index : {1, 2}) {
    Value* column = shaped("Reshape", call.input(index), {groups, 1});
    call.setInput(index, shaped("Reshape", shaped("Expand", column, {1, shape[1].size() / groups}), {-1}));
  }
}

void warnOfOtherDivisor(RaisedCall& call) {
  if (call.attribute("ceil_mode") != Term::integer(1) || call.attribute("count_include_pad") != Term::integer(1))
    return;
  warn("from opset 19, ONNX Runtime divides a window of the AveragePool ", quote(call.node().label()),
       " by another count where it reaches beyond the padding, so its last row and column may change");
}

/// What an opset changed about some operators, in form or in meaning.
struct Step {
  int64_t opset;
  std::string_view operators;
  void (*convert)(RaisedCall&);
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr Step kSteps[] = {
    {9, "BatchNormalization", dropSpatial},
    {9, "Scan", [](RaisedCall&) { fail("later opsets scan without a batch axis"); }},
    {9, "Upsample", [](RaisedCall& call) { moveToInput(call, "scales", 1, DType::F32); }},
    {10, "Dropout", refuseUsedMask},
    {10, "Slice", moveSliceBounds},
    {10, "TopK", [](RaisedCall& call) { call.setInput(1, call.vectorOf({call.takeAttribute("k").asInt()})); }},
    {10, "Upsample", [](RaisedCall& call) { call.setOp("Resize"); }},
    {11, "Clip", moveClipBounds},
    {11, "Pad", movePads},
    {11, "Resize", spellOutResize},
    {11, "Scatter", [](RaisedCall& call) { call.setOp("ScatterElements"); }},
    {12, "Dropout", [](RaisedCall& call) { moveToInput(call, "ratio", 1, DType::F32); }},
    {13, "Hardmax LogSoftmax Softmax", normaliseAlongOneAxis},
    {13, "ReduceSum Squeeze Unsqueeze", moveAxes},
    {13, "Resize", dropEmptyResizeInputs},
    {13, "Split", [](RaisedCall& call) { moveToInput(call, "split", 1); }},
    {14, "BatchNormalization", refuseTraining},
    {16, "RoiAlign",
     [](RaisedCall& call) { call.setAttribute("coordinate_transformation_mode", Term::string("output_half_pixel")); }},
    {18, "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare",
     moveAxes},
    {18, "Split", countParts},
    {19, "AveragePool", warnOfOtherDivisor},
    {20, "DFT", moveTransformAxis},
    {20, "GridSample", renameSamplingMode},
    {21, "GroupNormalization", repeatForChannels},
    {22, "GlobalLpPool MaxRoiPool Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike RoiAlign",
     [](RaisedCall&) {
       fail("ONNX Runtime 1.26 would not load the model, as it has this operator only up to opset 21");
     }},
};

}  // namespace

void applyOpsetSteps(RaisedCall& call, int64_t from) {
  for (const Step& step : kSteps) {
    const bool isOnTheWay = from < step.opset && step.opset <= call.opset();
    if (isOnTheWay && isAmong(call.op(), step.operators)) step.convert(call);
  }
}

}  // namespace graphmatch::onnx
