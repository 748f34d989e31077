#include <algorithm>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

Datum conv(Call& call) {
  const Array x = call.tensor(0);
  return castTo(convolutionOf(call, x, call.tensor(1), call.optionalTensor(2)), x.dtype);
}

Datum fusedConv(Call& call) {
  const Array x = call.tensor(0);
  Array y = scaleAndShift(convolutionOf(call, x, call.tensor(1), call.optionalTensor(2)), std::nullopt,
                          call.optionalTensor("Z"));
  const std::string_view activation = call.text("activation");
  std::vector<double> parameters = call.reals("activation_params");
  if (activation == "Clip" && parameters.size() == 2) {
    y = clamp(y, parameters[0], parameters[1]);
  } else if (!activation.empty()) {
    y = activationNamed(activation, parameters, parameters)(y);
  }
  return castTo(y, x.dtype);
}

/// The window of a transposed operator, which stops at each element of `x` and slides over the result.
Window reversedWindow(Call& call, const Array& x, const Dims& kernel) {
  const Dims places = spatialDims(x);
  const size_t rank = places.size();
  Dims pads = call.integers("pads");
  Dims extra = call.integers("output_padding");
  if (pads.empty()) pads.resize(2 * rank);
  if (extra.empty()) extra.resize(rank);
  if (pads.size() != 2 * rank || extra.size() != rank) fail("the padding does not fit ", x.spell());
  Window window = windowOver(places, kernel, call.integers("strides"), call.integers("dilations"),
                             dimsBetween(pads, 0, rank), dimsBetween(pads, rank, 2 * rank));
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = window[i];
    axis.places = places[i];
    const int64_t reach = multiplySizes(places[i] - 1, axis.stride) + axis.span();
    axis.size = addSizes(reach, extra[i]) - axis.padBefore - axis.padAfter;
  }
  return window;
}

Datum convTranspose(Call& call) {
  const Array x = call.tensor(0);
  const Array weight = call.tensor(1);
  Window window =
      reversedWindow(call, x, call.has("kernel_shape") ? call.integers("kernel_shape") : spatialDims(weight));
  const Dims stated = call.integers("output_shape");
  const std::string_view automatic = call.text("auto_pad");
  if (!stated.empty() && stated.size() < window.size())
    fail("the output_shape ", spellDims(stated), " does not fit ", x.spell());
  const bool sizesDecidePadding = !stated.empty() || automatic.starts_with("SAME");
  for (size_t i = 0; sizesDecidePadding && i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    const int64_t wanted =
        stated.empty() ? multiplySizes(axis.places, axis.stride) : stated[stated.size() - window.size() + i];
    const int64_t total = std::max<int64_t>(axis.size + axis.padBefore + axis.padAfter - addSizes(wanted, 0), 0);
    axis.padBefore = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    axis.size = wanted;
  }
  const Array y = convolveTransposed(x, weight, window, call.integer("group"));
  return castTo(scaleChannels(y, std::nullopt, call.optionalTensor(2)), x.dtype);
}

Datum col2Im(Call& call) {
  const Array columns = call.tensor(0);
  requireRank(columns, 3);
  const Array image = Array::layout(joinDims({1, 1}, call.integers("image_shape")));
  const Taps taps = tapsOf(windowOf(call, image, call.integers("block_shape")));
  return castTo(fold(unflatten(columns, 1, {-1, taps.positions.dims[0]}), taps), columns.dtype);
}

Taps poolingTaps(Call& call, const Array& x) { return tapsOf(windowOf(call, x, call.integers("kernel_shape"))); }

Datum averagePool(Call& call) {
  const Array x = call.tensor(0);
  const Taps taps = poolingTaps(call, x);
  return castTo(sumPool(x, taps) / countTaps(taps, call.flag("count_include_pad")), x.dtype);
}

Datum lpPool(Call& call) {
  const Array x = call.tensor(0);
  const double order = call.real("p");
  const Array sums = sumPool(map(kPower, map(kAbs, wide(x)), Array::ofReal(order)), poolingTaps(call, x));
  return castTo(map(kPower, sums, Array::ofReal(1 / order)), x.dtype);
}

Datum maximumPool(Call& call) {
  const Array x = call.tensor(0);
  const bool isColumnMajor = call.flag("storage_order");
  const Taps taps = poolingTaps(call, x);
  const Maxima maxima = maxPool(x, taps);
  if (!call.wants(1)) return maxima.values;
  const int64_t planeSize = countOf(taps.sizes);
  Array positions = maxima.positions;
  if (isColumnMajor) {
    const Dims reversed(taps.sizes.rbegin(), taps.sizes.rend());
    Axes order = axesBetween(0, reversed.size());
    std::reverse(order.begin(), order.end());
    positions = take(reshape(permute(reshape(Array::iota(planeSize), reversed), order), {-1}), 0, positions);
  }
  const Array planes = reshape(Array::iota(x.dims[0] * x.dims[1]), {x.dims[0], x.dims[1]});
  return Datum::several({maxima.values, withTrailingAxes(planes, x.rank()) * Array::ofInteger(planeSize) + positions});
}

Datum maxUnpool(Call& call) {
  const Array x = call.tensor(0);
  Dims dims = dimsBetween(x.dims, 0, 2);
  for (const WindowAxis& axis : reversedWindow(call, x, call.integers("kernel_shape"))) dims.push_back(axis.size);
  // ONNX's tests and ONNX Runtime disagree on what the indices then count.
  if (call.has("output_shape") && call.integers("output_shape") != dims)
    failUnknown("an output_shape that the window does not imply");
  return reshape(scatter(Array::zeros(x.dtype, {countOf(dims)}), {call.tensor(1)}, x, kReplace), dims);
}

template <Array (*Pool)(Call&, const Array&, const Axes&)>
Datum globalPool(Call& call) {
  const Array x = call.tensor(0);
  return castTo(Pool(call, x, axesBetween(2, x.rank())), x.dtype);
}

Array globalAverage(Call& /*call*/, const Array& x, const Axes& axes) { return mean(x, axes); }
Array globalMaximum(Call& /*call*/, const Array& x, const Axes& axes) { return reduce(Reduction::Maximum, x, axes); }
Array globalNorm(Call& call, const Array& x, const Axes& axes) { return norm(x, axes, call.real("p")); }

Datum localResponseNorm(Call& call) {
  const Array x = call.tensor(0);
  const int64_t size = addSizes(call.integer("size"), 0);
  // The channels are the one spatial axis of a pooling.
  const Array squares = swapAxes(flatten(wide(x) * wide(x), 2, x.rank()), 1, 2);
  Window window = windowOver({x.dims[1]}, {size}, {}, {}, {(size - 1) / 2}, {size / 2});
  window[0].countPlaces();
  const Array sums = reshape(swapAxes(sumPool(squares, tapsOf(window)), 1, 2), x.dims);
  const Array base = sums * (call.real("alpha") / static_cast<double>(size)) + call.real("bias");
  return castTo(wide(x) / map(kPower, base, Array::ofReal(call.real("beta"))), x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kWindows[] = {
    {"Conv", conv},
    {"com.microsoft.FusedConv", fusedConv},
    {"ConvTranspose", convTranspose},
    {"Col2Im", col2Im},
    {"AveragePool", averagePool},
    {"LpPool", lpPool},
    {"MaxPool", maximumPool},
    {"MaxUnpool", maxUnpool},
    {"GlobalAveragePool", globalPool<globalAverage>},
    {"GlobalMaxPool", globalPool<globalMaximum>},
    {"GlobalLpPool", globalPool<globalNorm>},
    {"LRN", localResponseNorm},
};

}  // namespace

KernelRows windowKernels() { return kWindows; }

}  // namespace graphmatch::compute::onnx
