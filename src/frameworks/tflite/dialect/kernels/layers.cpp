#include <algorithm>
#include <cmath>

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
    const int64_t reach = multiplySizes(divideUp(axis.size, axis.stride) - 1, axis.stride) + axis.span();
    const int64_t padding = isPadded ? std::max<int64_t>(reach - axis.size, 0) : 0;
    axis.padBefore = padding / 2;
    axis.padAfter = padding - padding / 2;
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

Datum batchMatmul(Call& call) {
  const auto matrices = [&](const char* operand, const char* option) {
    return call.flag(option) ? swapAxes(call.tensor(operand), -1, -2) : call.tensor(operand);
  };
  return castTo(matmul(matrices("lhs", "adj_x"), matrices("rhs", "adj_y")), call.tensor("lhs").dtype);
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

/// The kernels find each position in single precision.
Datum resize(Call& call) {
  const Array x = call.tensor(0);
  const Dims sizes = call.integers("size");
  requireRank(x, 4);
  requireReal(x);
  if (sizes.size() != 2 || x.count() == 0) fail("it resizes an image to two sizes");
  const bool alignsCorners = call.flag("align_corners");
  const float shift = call.flag("half_pixel_centers") ? 0.5F : 0;
  Array y = x;
  for (const size_t axis : {1, 2}) {
    const int64_t from = x.dims[axis];
    const int64_t to = sizes[axis - 1];
    const int64_t less = alignsCorners && to > 1 ? 1 : 0;
    const float scale = static_cast<float>(from - less) / static_cast<float>(to - less);
    y = resample(y, axis, to, [&](int64_t index) {
      const float position = (static_cast<float>(index) + shift) * scale;
      if (call.node().op() == "RESIZE_BILINEAR") return Interpolation().within(position - shift, from);
      const int64_t nearest = sizeFromReal(alignsCorners ? std::round(position) : position);
      return Shares{{std::min(nearest, from - 1), 1}};
    });
  }
  return castTo(y, x.dtype);
}

/// An axis may be named twice.
Axes reducedAxes(Call& call, const Array& x) {
  Axes axes;
  for (const int64_t named : call.integers("axis")) {
    if (x.rank() > 0 && std::count(axes.begin(), axes.end(), axisIn(named, x.rank())) == 0)
      axes.push_back(axisIn(named, x.rank()));
  }
  std::sort(axes.begin(), axes.end());
  return axes;
}

template <Reduction Kind>
Datum reduction(Call& call) {
  const Array x = call.tensor(0);
  const Axes axes = reducedAxes(call, x);
  const Array result = reduce(Kind, x, axes);
  return call.flag("keep_dims") ? result : squeeze(result, axes);
}

Datum average(Call& call) {
  const Array x = call.tensor(0);
  const Axes axes = reducedAxes(call, x);
  if (!x.isReal() || x.count() == 0) failUnknown(cat("the mean of ", x.spell()));
  const Array result = castTo(mean(x, axes), x.dtype);
  return call.flag("keep_dims") ? result : squeeze(result, axes);
}

template <Reduction Extreme>
Datum positionOfExtreme(Call& call) {
  call.ignore("output_type");
  const Array x = call.tensor(0);
  const size_t axis = axisIn(call.integer("axis"), x.rank());
  return castTo(squeeze(argExtreme(Extreme, x, axis), {axis}), dtypeOfResult(call));
}

Datum cumulativeSum(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisIn(call.integer("axis"), x.rank());
  const Axes flipped = call.flag("reverse") ? Axes{axis} : Axes();
  return flip(accumulate(Reduction::Sum, flip(x, flipped), axis, call.flag("exclusive")), flipped);
}

Datum largestOfRows(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisIn(-1, x.rank());
  const Array positions = slice(argsort(x, axis, true), axis, {0, call.integer("k")});
  return Datum::several({takeAlong(x, axis, positions), castTo(positions, dtypeOfResult(call, 1))});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLayerKernels[] = {
    {"CONV_2D DEPTHWISE_CONV_2D", convolution},
    {"TRANSPOSE_CONV", transposedConvolution},
    {"MAX_POOL_2D", pooling<largestOf>},
    {"AVERAGE_POOL_2D", pooling<averageOf>},
    {"L2_POOL_2D", pooling<rootMeanSquareOf>},
    {"FULLY_CONNECTED", fullyConnected},
    {"BATCH_MATMUL", batchMatmul},
    {"SOFTMAX LOG_SOFTMAX", softmaxOfRows},
    {"L2_NORMALIZATION", normaliseRows},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", resize},
    {"SUM", reduction<Reduction::Sum>},
    {"REDUCE_PROD", reduction<Reduction::Product>},
    {"REDUCE_MAX REDUCE_ANY", reduction<Reduction::Maximum>},
    {"REDUCE_MIN REDUCE_ALL", reduction<Reduction::Minimum>},
    {"MEAN", average},
    {"ARG_MAX", positionOfExtreme<Reduction::Maximum>},
    {"ARG_MIN", positionOfExtreme<Reduction::Minimum>},
    {"CUMSUM", cumulativeSum},
    {"TOPK_V2", largestOfRows},
};

}  // namespace

KernelRows layerKernels() { return kLayerKernels; }

}  // namespace graphmatch::compute::tflite
