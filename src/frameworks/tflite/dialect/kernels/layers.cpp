#include <algorithm>

#include "compute/math_calls.h"
#include "frameworks/tflite/dialect/kernels/table.h"

namespace graphmatch::compute::tflite {
namespace {

/// An image or a filter with its channels after the first axis, as the kernels take it; and the reverse.
Array channelsFirst(const Array& x) {
  requireRank(x, 4);
  return moveAxis(x, 3, 1);
}

Array channelsLast(const Array& x) { return moveAxis(x, 1, 3); }

Window windowOf(Call& call, const Dims& sizes, const Dims& kernel) {
  Window window = windowOver(sizes, kernel, {call.integer("stride_h"), call.integer("stride_w")},
                             {call.integer("dilation_h_factor", 1), call.integer("dilation_w_factor", 1)}, {}, {});
  const bool isPadded = choose<bool>(call, "padding", {{"SAME", true}, {"VALID", false}});
  for (WindowAxis& axis : window) {
    if (isPadded) axis.padToCover();
    axis.countPlaces();
  }
  return window;
}

Array withBiasAndActivation(Call& call, const Array& y, DType dtype) {
  return activated(call, scaleAndShift(y, std::nullopt, call.optionalTensor("bias")), dtype);
}

Datum convolution(Call& call) {
  const Array x = channelsFirst(call.tensor("input"));
  Array filter = channelsFirst(call.tensor("filter"));
  if (call.node().op() == "DEPTHWISE_CONV_2D") filter = swapAxes(filter, 0, 1);
  if (filter.dims[1] == 0) fail("the filter has no channels");
  const Array y = convolve(x, filter, windowOf(call, spatialDims(x), spatialDims(filter)), x.dims[1] / filter.dims[1]);
  return withBiasAndActivation(call, channelsLast(y), x.dtype);
}

Datum transposedConvolution(Call& call) {
  const Array x = channelsFirst(call.tensor("input"));
  const Array filter = swapAxes(channelsFirst(call.tensor("filter")), 0, 1);
  const Dims dims = call.integers("output_shape");
  if (dims.size() != 4) fail("the output_shape must be four numbers");
  Window window = windowOf(call, dimsBetween(dims, 1, 3), spatialDims(filter));
  for (size_t axis = 0; axis < window.size(); ++axis) window[axis].places = x.dims[axis + 2];
  const Array y = channelsLast(convolveTransposed(x, filter, window, 1));
  requireDims(y, dims);
  return withBiasAndActivation(call, y, x.dtype);
}

template <Array (*Pool)(const Array&, const Taps&)>
Datum pooling(Call& call) {
  const Array x = channelsFirst(call.tensor(0));
  requireReal(x);
  const Window window = windowOf(call, spatialDims(x), {call.integer("filter_height"), call.integer("filter_width")});
  return activated(call, channelsLast(Pool(x, tapsOf(window))), x.dtype);
}

Array largestOf(const Array& x, const Taps& taps) { return maxPool(x, taps).values; }
Array averageOf(const Array& x, const Taps& taps) { return sumPool(x, taps) / countTaps(taps, false); }
Array rootMeanSquareOf(const Array& x, const Taps& taps) { return map(kSqrt, averageOf(wide(x) * wide(x), taps)); }

Datum fullyConnected(Call& call) {
  const Array x = call.tensor("input");
  const Array filter = call.tensor("filter");
  requireRank(filter, 2);
  const Array rows = call.flag("keep_num_dims") ? x : reshape(x, {-1, filter.dims[1]});
  return withBiasAndActivation(call, matmul(rows, swapAxes(filter, 0, 1)), x.dtype);
}

Datum softmaxOfRows(Call& call) {
  const Array x = call.tensor(0);
  const Axes last = {axisIn(-1, x.rank())};
  return castTo(call.has("beta") ? softmax(wide(x) * call.real("beta"), last) : logSoftmax(x, last), x.dtype);
}

Datum normaliseRows(Call& call) {
  constexpr double kLeastNorm = 1e-6;
  const Array x = call.tensor(0);
  return castTo(wide(x) / clamp(norm(x, {axisIn(-1, x.rank())}, 2), kLeastNorm, kInfinity), x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLayerKernels[] = {
    {"CONV_2D DEPTHWISE_CONV_2D", convolution},
    {"TRANSPOSE_CONV", transposedConvolution},
    {"MAX_POOL_2D", pooling<largestOf>},
    {"AVERAGE_POOL_2D", pooling<averageOf>},
    {"L2_POOL_2D", pooling<rootMeanSquareOf>},
    {"FULLY_CONNECTED", fullyConnected},
    {"BATCH_MATMUL", calls::batchMatmul},
    {"SOFTMAX LOG_SOFTMAX", softmaxOfRows},
    {"L2_NORMALIZATION", normaliseRows},
    {"RESIZE_BILINEAR", calls::resizedLinearly},
    {"RESIZE_NEAREST_NEIGHBOR", calls::resizedToNearest},
    {"SUM", calls::reduction<Reduction::Sum>},
    {"REDUCE_PROD", calls::reduction<Reduction::Product>},
    {"REDUCE_MAX REDUCE_ANY", calls::reduction<Reduction::Maximum>},
    {"REDUCE_MIN REDUCE_ALL", calls::reduction<Reduction::Minimum>},
    {"MEAN", calls::average},
    {"ARG_MAX", calls::positionOfLargest},
    {"ARG_MIN", calls::positionOfLeast},
    {"CUMSUM", calls::cumulativeSum},
    {"TOPK_V2", calls::largestOfRows},
};

}  // namespace

KernelRows layerKernels() { return kLayerKernels; }

}  // namespace graphmatch::compute::tflite
