#include "compute/kernels.h"
#include "frameworks/caffe/dialect/geometry.h"
#include "frameworks/caffe/dialect/kernels/table.h"

namespace graphmatch::compute::caffe {
namespace {

using graphmatch::caffe::axisOf;

Datum convolved(Call& call) {
  const Array input = call.tensor("input");
  const Array weight = call.tensor("weight");
  const size_t channels = axisOf(numbersOf(call), input.rank());
  // All axes before the channels are the batch.
  const Dims batch = dimsBetween(input.dims, 0, channels);
  const Array x = reshape(input, joinDims({countOf(batch)}, dimsBetween(input.dims, channels, input.rank())));
  const bool isTransposed = call.node().op() == "Deconvolution";
  const auto windowOf = isTransposed ? graphmatch::caffe::deconvolutionWindow : graphmatch::caffe::convolutionWindow;
  const Window window = windowOf(numbersOf(call), spatialDims(x));
  const Array y = (isTransposed ? convolveTransposed : convolve)(x, weight, window, call.integer("group"));
  if (y.dims[1] != call.integer("num_output")) fail("its weight does not fit its num_output");
  const Array shifted = scaleChannels(y, std::nullopt, call.optionalTensor("bias"));
  return reshape(shifted, joinDims(batch, dimsBetween(y.dims, 1, y.rank())));
}

Datum pooled(Call& call) {
  const Array x = call.tensor(0);
  const bool roundsUp = choose<bool>(call, "round_mode", {{"CEIL", true}, {"FLOOR", false}});
  const Window window = graphmatch::caffe::poolingWindow(numbersOf(call), spatialDims(x), roundsUp);
  for (const WindowAxis& axis : window) {
    if ((axis.places - 1) * axis.stride >= axis.size + axis.padBefore) failUnknown("a window that is past the input");
  }
  const Taps taps = tapsOf(window);
  if (choose<bool>(call, "pool", {{"AVE", true}, {"MAX", false}})) return sumPool(x, taps) / countTaps(taps, true);
  const Maxima maxima = maxPool(x, taps);
  return call.wants(1) ? Datum::several({maxima.values, maxima.positions}) : Datum(maxima.values);
}

Datum innerProduct(Call& call) {
  const Array x = call.tensor("input");
  const Array weight = call.tensor("weight");
  requireRank(weight, 2);
  const Array matrix = call.flag("transpose") ? weight : swapAxes(weight, 0, 1);
  if (matrix.dims[1] != call.integer("num_output")) fail("its weight does not fit its num_output");
  const Array rows = flatten(x, axisOf(numbersOf(call), x.rank()), x.rank());
  return scaleAndShift(matmul(rows, matrix), std::nullopt, call.optionalTensor("bias"));
}

Datum embedded(Call& call) {
  const Array weight = call.tensor("weight");
  requireDims(weight, {call.integer("input_dim"), call.integer("num_output")});
  const Array indices = castTo(call.tensor(0), DType::I64);
  requireNotNegative(indices);
  return scaleAndShift(take(weight, 0, indices), std::nullopt, call.optionalTensor("bias"));
}

Datum batchNormalised(Call& call) {
  const Array input = call.tensor(0);
  const Array x = withTrailingAxes(input, std::max<size_t>(input.rank(), 2));
  const double factor = call.tensor("factor").real();
  const auto statistic = [&](std::string_view name) {
    return perChannel(wide(call.tensor(name)) * (factor == 0 ? 0 : 1 / factor), x);
  };
  const Array storedMean = statistic("mean");
  const Array storedVariance = statistic("variance");
  const double epsilon = call.real("eps");
  const Standardised y = call.flag("use_global_stats") ? standardise(x, storedMean, storedVariance, epsilon)
                                                       : standardise(x, otherAxes({1}, x.rank()), epsilon);
  return reshape(y.values, input.dims);
}

/// Unlike other normalisations, it adds its epsilon to the deviation.
Datum meanVarianceNormalised(Call& call) {
  const Array x = wide(call.tensor(0));
  requireRank(x, 2, 4);
  const Axes axes = axesBetween(call.flag("across_channels") ? 1 : 2, x.rank());
  const Array centred = x - mean(x, axes);
  const double epsilon = call.real("eps");
  return call.flag("normalize_variance") ? centred / (map(kSqrt, variance(x, axes)) + epsilon) : centred;
}

Datum locallyNormalised(Call& call) {
  const Array x = wide(call.tensor(0));
  requireRank(x, 4);
  const int64_t size = call.integer("local_size");
  if (size % 2 != 1) fail("the local_size must be odd");
  const bool isAcross = choose<bool>(call, "norm_region", {{"ACROSS_CHANNELS", true}, {"WITHIN_CHANNEL", false}});
  const Dims kernel = isAcross ? Dims{size, 1, 1} : Dims{1, size, size};
  const Dims pads = {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2};
  Window window = windowOver(dimsBetween(x.dims, 1, 4), kernel, {}, {}, pads, pads);
  for (WindowAxis& axis : window) axis.countPlaces();
  const Array sums = reshape(sumPool(unsqueeze(x * x, 1), tapsOf(window)), x.dims);
  const double offset = call.real("k");
  // Within a channel, Caffe ignores k.
  const Array base = sums * (call.real("alpha") / static_cast<double>(countOf(kernel))) + (isAcross ? offset : 1);
  return x * map(kPower, base, Array::ofReal(-call.real("beta")));
}

Datum softmaxAlongAxis(Call& call) {
  const Array x = call.tensor(0);
  return softmax(x, {axisOf(numbersOf(call), x.rank())});
}

Datum reducedTail(Call& call) {
  const Array x = wide(call.tensor(0));
  const Axes axes = axesBetween(axisOf(numbersOf(call), x.rank()), x.rank());
  const std::string_view operation = call.text("operation");
  const int order = choose<int>(call, "operation", {{"SUM", 0}, {"MEAN", 0}, {"ASUM", 1}, {"SUMSQ", 2}});
  const Array terms = order == 0 ? x : map(kPower, map(kAbs, x), Array::ofReal(order));
  return squeeze(operation == "MEAN" ? mean(terms, axes) : sum(terms, axes), axes) * call.real("coeff");
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLayerKernels[] = {
    {"Convolution Deconvolution", convolved},
    {"Pooling", pooled},
    {"InnerProduct", innerProduct},
    {"Embed", embedded},
    {"BatchNorm", batchNormalised},
    {"MVN", meanVarianceNormalised},
    {"LRN", locallyNormalised},
    {"Softmax", softmaxAlongAxis},
    {"Reduction", reducedTail},
};

}  // namespace

KernelRows layerKernels() { return kLayerKernels; }

}  // namespace graphmatch::compute::caffe
