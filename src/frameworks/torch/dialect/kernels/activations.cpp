#include "compute/math_calls.h"
#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

using calls::unary;

constexpr double kSeluAlpha = 1.6732632423543772;
constexpr double kSeluScale = 1.0507009873554805;

Datum softplus(Call& call) {
  const double beta = call.real("beta");
  const double threshold = call.real("threshold");
  return mapReals(call.tensor(0), [&](double x) { return x * beta > threshold ? x : kSoftplus.real(x * beta) / beta; });
}

Datum logSigmoid(Call& call) {
  return mapReals(call.tensor(0), [](double x) { return -kSoftplus.real(-x); });
}

Datum threshold(Call& call) {
  const Array x = call.tensor(0);
  return fillWhere(x, compare(x, Relation::LessOrEqual, call.real("threshold")), call.real("value"));
}

Datum parametricRelu(Call& call) {
  const Array x = call.tensor(0);
  const Array slope = call.tensor(1);
  return leakyRelu(x, slope.count() == 1 ? reshape(slope, {}) : perChannel(slope, x));
}

Datum gatedLinearUnit(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisIn(call.integer("dim"), x.rank());
  const Arrays halves = splitBySizes(wide(x), axis, Dims(2, x.dims[axis] / 2));
  return castTo(halves[0] * map(kSigmoid, halves[1]), x.dtype);
}

Array safeSoftmax(const Array& x, const Axes& axes) { return softmaxOrZeros(x, axes[0]); }

template <Array (*Normalise)(const Array&, const Axes&)>
Datum softmaxLike(Call& call) {
  const Array given = call.tensor(0);
  const Array x = castTo(given, call.flag("half_to_float") ? DType::F32 : dtypeOr(call, given.dtype));
  return castTo(rankedLike(Normalise(atLeastVector(x), {dimOf(call, x)}), x), x.dtype);
}

Datum dropout(Call& call) {
  const double rate = call.real("p");
  if (call.flag("train", true) && rate != 0) failUnknown("the draws of a dropout in training");
  return call.tensor(0);
}

Datum dropoutWithMask(Call& call) {
  const Array x = dropout(call).array;
  return Datum::several({copyOf(x), filled(Array::ofBool(true), x.dims)});
}

/// In f32 and with the reciprocal of the scale, as PyTorch rounds it.
Datum fakeQuantise(Call& call) {
  const Array x = call.tensor(0);
  const auto parameter = [&](const char* name) {
    const Array given = castTo(call.tensor(name), DType::F32);
    return call.has("axis") ? alongAxis(given, dimOf(call, x, "axis"), x.rank()) : reshape(given, {});
  };
  if (call.tensor("zero_point").isReal()) failUnknown("a zero point that is no integer");
  const Array scale = parameter("scale");
  const Array zero = parameter("zero_point");
  const Array steps = map(kRound, castTo(x, DType::F32) * map(kReciprocal, scale)) + zero;
  return castTo((clamp(steps, call.real("quant_min"), call.real("quant_max")) - zero) * scale, x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kActivations[] = {
    {"relu", unary<kRelu>},
    {"silu", unary<kSilu>},
    {"mish", unary<kMish>},
    {"hardswish", unary<kHardswish>},
    {"hardsigmoid", [](Call& call) -> Datum { return hardSigmoid(call.tensor(0), 1.0 / 6, 0.5); }},
    {"relu6", [](Call& call) -> Datum { return clamp(call.tensor(0), 0, 6); }},
    {"hardtanh", [](Call& call) -> Datum { return clamp(call.tensor(0), call.real("min_val"), call.real("max_val")); }},
    {"gelu", [](Call& call) -> Datum { return gelu(call.tensor(0), call.text("approximate")); }},
    {"leaky_relu", [](Call& call) -> Datum { return leakyRelu(call.tensor(0), call.tensor("negative_slope")); }},
    {"elu",
     [](Call& call) -> Datum {
       return elu(call.tensor(0), call.real("alpha"), call.real("scale"), call.real("input_scale"));
     }},
    {"celu", [](Call& call) -> Datum { return elu(call.tensor(0), call.real("alpha"), 1, 1 / call.real("alpha")); }},
    {"selu", [](Call& call) -> Datum { return elu(call.tensor(0), kSeluAlpha, kSeluScale); }},
    {"prelu", parametricRelu},
    {"softplus", softplus},
    {"log_sigmoid", logSigmoid},
    {"threshold", threshold},
    {"fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine.tensor_qparams fake_quantize_per_channel_affine",
     fakeQuantise},
    {"glu", gatedLinearUnit},
    {"softmax.int _softmax", softmaxLike<softmax>},
    {"log_softmax.int _log_softmax", softmaxLike<logSoftmax>},
    {"_safe_softmax", softmaxLike<safeSoftmax>},
    {"dropout feature_dropout alpha_dropout feature_alpha_dropout", dropout},
    {"native_dropout", dropoutWithMask},
};

}  // namespace

KernelRows activationKernels() { return kActivations; }

}  // namespace graphmatch::compute::aten
