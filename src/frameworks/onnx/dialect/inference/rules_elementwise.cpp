// Operators that make tensors or work on each element, and the arithmetic that exporters do on shapes.

#include <algorithm>

#include "frameworks/onnx/dialect/constant.h"
#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

using Coordinates = std::span<const int64_t>;

void inferIdentity(const Call& call) { call.out() = call.in(0); }

void inferDropout(const Call& call) {
  for (Facts& result : call.results()) result.shape = call.in(0).shape;
}

// Truth values are 1, 0 or unknown.
Size truthValue(bool certainlyTrue, bool certainlyFalse) {
  if (certainlyTrue) return 1;
  return certainlyFalse ? Size(0) : Size();
}

bool exceeds(const Size& a, const Size& b) { return a.isAtLeast(b + 1); }
Size isEqual(const Size& a, const Size& b) { return truthValue(a.is(b), exceeds(a, b) || exceeds(b, a)); }
Size isGreater(const Size& a, const Size& b) { return truthValue(exceeds(a, b), b.isAtLeast(a)); }
Size isLess(const Size& a, const Size& b) { return isGreater(b, a); }
Size opposite(const Size& truth) { return 1 - truth; }
Size isGreaterOrEqual(const Size& a, const Size& b) { return opposite(isLess(a, b)); }
Size isLessOrEqual(const Size& a, const Size& b) { return opposite(isGreater(a, b)); }

Size sumOf(const Size& a, const Size& b) { return a + b; }
Size differenceOf(const Size& a, const Size& b) { return a - b; }
Size productOfPair(const Size& a, const Size& b) { return a * b; }
Size ratioOf(const Size& a, const Size& b) { return a.isAtLeast(0) && b.isAtLeast(0) ? quotient(a, b) : Size(); }
Size remainderOf(const Size& a, const Size& b) { return a - ratioOf(a, b) * b; }

Size leastOf(const Size& a, const Size& b) {
  if (a.isAtLeast(b)) return b;
  return b.isAtLeast(a) ? a : Size();
}

Size greatestOf(const Size& a, const Size& b) {
  if (a.isAtLeast(b)) return a;
  return b.isAtLeast(a) ? b : Size();
}

template <Size (*combine)(const Size&, const Size&)>
void inferBinary(const Call& call) {
  constexpr int64_t kFirstBroadcastingOpset = 7;
  if (call.opset() < kFirstBroadcastingOpset) return inferSameShape(call);
  inferBroadcast(call);
  if (call.inputCount() != 2 || !call.in(0).values || !call.in(1).values) return;
  call.computeValues([&](Coordinates at) { return combine(elementAt(call.in(0), at), elementAt(call.in(1), at)); });
}

void inferNegation(const Call& call) {
  inferSameShape(call);
  const bool isLogical = call.node().op() == "Not";
  call.computeValues([&](Coordinates at) {
    const Size value = elementAt(call.in(0), at);
    return isLogical ? opposite(value) : 0 - value;
  });
}

void inferWhere(const Call& call) {
  inferBroadcast(call);
  call.computeValues([&](Coordinates at) {
    const std::optional<int64_t> condition = elementAt(call.in(0), at).number();
    return condition ? elementAt(call.in(*condition != 0 ? 1 : 2), at) : Size();
  });
}

void inferCast(const Call& call) {
  inferSameShape(call);
  if (call.node().op() == "Cast") call.out().dtype = call.dtype("to", DType::Unknown);
  if (call.out().dtype == call.in(0).dtype) return inferIdentity(call);
  call.computeValues([&](Coordinates at) {
    const Size value = elementAt(call.in(0), at);
    return call.out().dtype == DType::Bool ? opposite(isEqual(value, 0)) : value;
  });
}

void inferLike(const Call& call) {
  inferSameShape(call);
  call.out().dtype = call.dtype("dtype", call.in(0).dtype);
}

void inferQuantize(const Call& call) {
  inferSameShape(call);
  if (!call.has(2)) call.out().dtype = call.dtype("output_dtype", DType::U8);
}

void inferDequantize(const Call& call) {
  inferSameShape(call);
  call.out().dtype = call.dtype("output_dtype", call.in(1).dtype);
}

void inferDynamicQuantize(const Call& call) {
  for (Facts& result : call.results()) result.shape = Sizes();
  inferSameShape(call);
}

void inferBitCast(const Call& call) {
  inferSameShape(call);
  call.out().dtype = call.dtype("to", DType::Unknown);
}

void inferRandom(const Call& call) {
  call.out().dtype = call.dtype("dtype", DType::F32);
  call.out().shape = call.list("shape", 0);
}

void inferConstant(const Call& call) {
  const std::optional<Tensor> tensor = tensorOfConstant(call.node());
  call.out() = Facts::of(need(tensor));
  call.out().constant = nullptr;
}

void inferConstantOfShape(const Call& call) {
  const Term* value = call.attribute("value");
  need(!value || value->asTensor());
  const Facts fill = value ? Facts::of(*value->asTensor()) : Facts{DType::F32};
  call.out().dtype = fill.dtype;
  call.out().shape = call.values(0);
  need(need(fill.values).size() == 1);
  call.computeValues([&](Coordinates /*at*/) { return need(fill.values).front(); });
}

void inferRange(const Call& call) {
  call.out().shape = Sizes(1);
  const Size start = call.number(0);
  const Size limit = call.number(1);
  const Size step = call.number(2);
  const Size direction = numberOf(step) > 0 ? 1 : -1;
  const Size span = (limit - start) * direction;
  need(span.isAtLeast(0) || span.number());
  call.out().shape = {span.isAtLeast(0) ? quotient(span + step * direction - 1, step * direction) : 0};
  call.computeValues([&](Coordinates at) { return start + step * at[0]; });
}

void inferShape(const Call& call) {
  call.out().shape = Sizes(1);
  const Sizes& shape = call.shape(0);
  const int64_t rank = std::ssize(shape);
  const auto clamped = [&](int64_t axis) { return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank); };
  const int64_t start = clamped(call.integer("start", 0));
  call.out().shape = {std::max<int64_t>(clamped(call.integer("end", rank)) - start, 0)};
  call.computeValues([&](Coordinates at) { return shape[static_cast<size_t>(start + at[0])]; });
}

void inferSize(const Call& call) {
  call.out().shape = Sizes();
  call.computeValues([&](Coordinates /*at*/) { return productOf(call.shape(0)); });
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kElementwiseRules[] = {
    {"Clip CumProd CumSum GroupNormalization Hardmax InstanceNormalization LogSoftmax LpNormalization LRN "
     "MeanVarianceNormalization PRelu RegexFullMatch ReverseSequence Scatter ScatterElements ScatterND Softmax "
     "TensorScatter Trilu com.microsoft.DequantizeLinear com.microsoft.QuantizeLinear",
     inferSameShape},
    {"Bernoulli EyeLike RandomNormalLike RandomUniformLike", inferLike},
    {"Add", inferBinary<sumOf>},
    {"And Min", inferBinary<leastOf>},
    {"BitCast", inferBitCast},
    {"Cast CastLike", inferCast},
    {"Constant", inferConstant},
    {"ConstantOfShape", inferConstantOfShape},
    {"DequantizeLinear", inferDequantize},
    {"Div", inferBinary<ratioOf>},
    {"Dropout", inferDropout},
    {"DynamicQuantizeLinear", inferDynamicQuantize},
    {"Equal", inferBinary<isEqual>},
    {"Greater", inferBinary<isGreater>},
    {"GreaterOrEqual", inferBinary<isGreaterOrEqual>},
    {"Identity", inferIdentity},
    {"Less", inferBinary<isLess>},
    {"LessOrEqual", inferBinary<isLessOrEqual>},
    {"Max Or", inferBinary<greatestOf>},
    {"Mod", inferBinary<remainderOf>},
    {"Mul", inferBinary<productOfPair>},
    {"Neg Not", inferNegation},
    {"QuantizeLinear", inferQuantize},
    {"RandomNormal RandomUniform", inferRandom},
    {"Range", inferRange},
    {"Shape", inferShape},
    {"Size", inferSize},
    {"StringConcat", inferBroadcast},
    {"Sub", inferBinary<differenceOf>},
    {"Where", inferWhere},
};

}  // namespace

void inferSameShape(const Call& call) { call.out().shape = call.in(0).shape; }

void inferBroadcast(const Call& call) {
  Sizes shape;
  for (size_t i = 0; i < call.inputCount(); ++i) {
    if (!call.has(i)) continue;
    if (!call.in(i).shape) return;
    shape = broadcastShapes(shape, call.shape(i));
  }
  call.out().shape = std::move(shape);
}

RuleRows elementwiseRules() { return kElementwiseRules; }

}  // namespace graphmatch::onnx::inference
