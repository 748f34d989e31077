#include <cmath>

#include "compute/kernels.h"
#include "compute/math_calls.h"
#include "frameworks/caffe/dialect/geometry.h"
#include "frameworks/caffe/dialect/kernels/table.h"

namespace graphmatch::compute::caffe {
namespace {

Datum rectified(Call& call) {
  const Array x = wide(call.tensor(0));
  const double slope = call.real("negative_slope");
  return slope == 0 ? map(kRelu, x) : leakyRelu(x, Array::ofReal(slope));
}

Datum rectifiedWithSlopes(Call& call) {
  const Array x = wide(call.tensor(0));
  const Array slope = wide(call.tensor("slope"));
  return leakyRelu(x, call.flag("channel_shared") ? reshape(slope, {}) : perChannel(slope, x));
}

Datum exponentialLinear(Call& call) { return elu(call.tensor(0), call.real("alpha")); }
Datum clipped(Call& call) { return clamp(call.tensor(0), call.real("min"), call.real("max")); }
Datum thresholded(Call& call) { return compare(call.tensor(0), Relation::Greater, call.real("threshold")); }

Datum swish(Call& call) {
  const Array x = wide(call.tensor(0));
  return x * map(kSigmoid, x * call.real("beta"));
}

Datum dropoutAtInference(Call& call) {
  call.ignore("dropout_ratio");
  return call.tensor(0);
}

/// What Power, Exp and Log apply their function to.
Array affineInput(Call& call) { return wide(call.tensor(0)) * call.real("scale") + call.real("shift"); }

/// A base of -1 stands for e.
double logOfBase(Call& call) {
  const double base = call.real("base");
  if (base != -1 && base <= 0) fail("the base must be positive");
  return base == -1 ? 1 : std::log(base);
}

Datum power(Call& call) { return map(kPower, affineInput(call), Array::ofReal(call.real("power"))); }
Datum exponential(Call& call) { return map(kExp, affineInput(call) * logOfBase(call)); }
Datum logarithm(Call& call) { return map(kLog, affineInput(call)) / logOfBase(call); }

/// A gain or a bias, in a shape that broadcasts against the input.
MaybeArray alignedFactor(Call& call, std::string_view name) {
  const MaybeArray factor = call.optionalTensor(name);
  if (!factor) return std::nullopt;
  return reshape(*factor, graphmatch::caffe::alignedDims(numbersOf(call), call.tensor(0).dims, factor->dims));
}

Datum scaledAndShifted(Call& call) {
  // `num_axes` only repeats the rank of the factor, and a factor of rank 0 does not read `axis`.
  call.ignore("num_axes axis");
  return scaleAndShift(call.tensor(0), alignedFactor(call, "gain"), alignedFactor(call, "bias"));
}

Datum combined(Call& call) {
  const Arrays inputs = call.tensors("inputs");
  const auto* combine =
      choose<const Binary*>(call, "operation", {{"SUM", &kAdd}, {"PROD", &kMultiply}, {"MAX", &kMaximum}});
  std::vector<double> coefficients = combine == &kAdd ? call.reals("coeff") : std::vector<double>();
  if (coefficients.empty()) coefficients.assign(inputs.size(), 1);
  if (inputs.size() < 2 || coefficients.size() != inputs.size()) fail("it needs two operands, and a coeff for each");
  Array result = wide(inputs[0]) * coefficients[0];
  for (size_t i = 1; i < inputs.size(); ++i) {
    requireDims(inputs[i], result.dims);
    result = map(*combine, result, wide(inputs[i]) * coefficients[i]);
  }
  return result;
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kElementwiseKernels[] = {
    {"AbsVal", calls::unary<kAbs>},
    {"BNLL", calls::unary<kSoftplus>},
    {"Sigmoid", calls::unary<kSigmoid>},
    {"TanH", calls::unary<kTanh>},
    {"ReLU", rectified},
    {"PReLU", rectifiedWithSlopes},
    {"ELU", exponentialLinear},
    {"Clip", clipped},
    {"Threshold", thresholded},
    {"Swish", swish},
    {"Dropout", dropoutAtInference},
    {"Power", power},
    {"Exp", exponential},
    {"Log", logarithm},
    {"Scale Bias", scaledAndShifted},
    {"Eltwise", combined},
};

}  // namespace

KernelRows elementwiseKernels() { return kElementwiseKernels; }

}  // namespace graphmatch::compute::caffe
