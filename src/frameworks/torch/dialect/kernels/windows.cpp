#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// An operand with a batch axis, which PyTorch lets a caller leave out.
struct Batched {
  Array x;
  bool hadBatch;

  Batched(const Array& given, size_t spatialRank) : x(given), hadBatch(given.rank() != spatialRank + 1) {
    requireRank(given, spatialRank + 1, spatialRank + 2);
    x = alike(given);
  }

  /// Another operand, with a batch axis if this one got one.
  Array alike(const Array& other) const { return hadBatch ? other : unsqueeze(other, 0); }
  Array result(const Array& y) const { return castTo(hadBatch ? y : squeeze(y, {0}), x.dtype); }
};

/// The 2 of `max_pool2d`.
size_t spatialRankOf(const Call& call) {
  const std::string_view name = nameOfCall(call);
  return name[name.find_first_of("123")] - '0';
}

Window windowOf(Call& call, const Dims& sizes, const Dims& kernel, const Dims& defaultStrides = {}) {
  const bool isWorded = call.term("padding").is(Term::Kind::String);
  const Dims pads = isWorded ? Dims() : call.integers("padding");
  const Dims strides = call.integers("stride");
  Window window =
      windowOver(sizes, kernel, strides.empty() ? defaultStrides : strides, call.integers("dilation"), pads, pads);
  if (!isWorded || !choose<bool>(call, "padding", {{"valid", false}, {"same", true}})) return window;
  for (WindowAxis& axis : window) {
    axis.padBefore = (axis.span() - 1) / 2;
    axis.padAfter = axis.span() / 2;
  }
  return window;
}

Window withPlaces(Window window, bool roundsUp = false) {
  for (WindowAxis& axis : window) axis.countPlaces(roundsUp);
  return window;
}

// Convolutions.

bool isTransposed(Call& call) { return call.flag("transposed") || nameOfCall(call).starts_with("conv_transpose"); }

/// For a transposed convolution, it slides over the result.
Window convolutionWindow(Call& call, const Array& x, const Array& weight) {
  Dims extra = call.integers("output_padding");
  Window window = windowOf(call, spatialDims(x), spatialDims(weight));
  if (!isTransposed(call)) return withPlaces(window);
  extra.resize(window.size(), extra.empty() ? 0 : extra[0]);
  for (size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    axis.places = axis.size;
    axis.size = addSizes(multiplySizes(axis.places - 1, axis.stride) + axis.span() - 2 * axis.padBefore, extra[i]);
  }
  return window;
}

Datum convolution(Call& call) {
  const Array weight = call.tensor("weight");
  const Batched input(call.tensor("input"), spatialDims(weight).size());
  const Window window = convolutionWindow(call, input.x, weight);
  const auto apply = isTransposed(call) ? convolveTransposed : convolve;
  const Array y = apply(input.x, weight, window, call.integer("groups"));
  return input.result(scaleChannels(y, std::nullopt, call.optionalTensor("bias")));
}

Datum convolutionGradients(Call& call) {
  call.ignore("bias_sizes");
  const Array gradient = call.tensor("grad_output");
  const Array x = call.tensor("input");
  const Array weight = call.tensor("weight");
  const Window window = convolutionWindow(call, x, weight);
  const int64_t groups = call.integer("groups");
  const Dims isWanted = call.integers("output_mask");
  const bool transposed = isTransposed(call);
  const auto adjoint = transposed ? convolve : convolveTransposed;
  const Array ofInput = adjoint(gradient, weight, window, groups);
  const Array ofWeight =
      transposed ? weightGradient(gradient, x, window, groups) : weightGradient(x, gradient, window, groups);
  const Array ofBias = sum(gradient, otherAxes({1}, gradient.rank()));
  const Arrays all = {ofInput, reshape(ofWeight, weight.dims), reshape(ofBias, {gradient.dims[1]})};
  Data results(all.size());
  for (size_t i = 0; i < std::min(isWanted.size(), all.size()); ++i) {
    if (isWanted[i] != 0) results[i] = castTo(all[i], x.dtype);
  }
  return Datum::several(results);
}

Datum imageToColumns(Call& call) {
  const Batched input(call.tensor(0), 2);
  const Taps taps = tapsOf(withPlaces(windowOf(call, spatialDims(input.x), call.integers("kernel_size"))));
  return input.result(flatten(unfold(input.x, taps), 1, 3));
}

Datum columnsToImage(Call& call) {
  const Batched input(call.tensor(0), 1);
  const Taps taps = tapsOf(withPlaces(windowOf(call, call.integers("output_size"), call.integers("kernel_size"))));
  return input.result(fold(unflatten(input.x, 1, {-1, taps.positions.dims[0]}), taps));
}

// Pooling.

Taps poolingTaps(Call& call, const Batched& input) {
  const Dims sizes = spatialDims(input.x);
  if (nameOfCall(call).find("adaptive") != std::string_view::npos) {
    Dims places =
        call.has("grad_output") ? spatialDims(input.alike(call.tensor("grad_output"))) : call.integers("output_size");
    if (places.size() == 1) places.resize(sizes.size(), places[0]);
    return adaptiveTaps(sizes, places);
  }
  const Dims kernel = call.integers("kernel_size");
  return tapsOf(withPlaces(windowOf(call, sizes, kernel, kernel), call.flag("ceil_mode")));
}

Array divisorsOf(Call& call, const Taps& taps) {
  const Array counts = countTaps(taps, call.flag("count_include_pad"));
  return call.has("divisor_override") ? wide(call.tensor("divisor_override")) : counts;
}

Datum averagePool(Call& call) {
  const Batched input(call.tensor("self"), spatialRankOf(call));
  const Taps taps = poolingTaps(call, input);
  return input.result(sumPool(input.x, taps) / divisorsOf(call, taps));
}

Datum averagePoolGradient(Call& call) {
  const Batched input(call.tensor("self"), spatialRankOf(call));
  const Taps taps = poolingTaps(call, input);
  const Array shares = wide(input.alike(call.tensor("grad_output"))) / divisorsOf(call, taps);
  const Dims columns = joinDims(dimsBetween(input.x.dims, 0, 2), taps.positions.dims);
  return input.result(fold(broadcastTo(unsqueeze(flatten(shares, 2, shares.rank()), 2), columns), taps));
}

Datum maximumPool(Call& call) {
  const Batched input(call.tensor("self"), spatialRankOf(call));
  const Maxima maxima = maxPool(input.x, poolingTaps(call, input));
  const Array values = input.result(maxima.values);
  return Datum::several({values, reshape(maxima.positions, values.dims)});
}

Datum maximumPoolGradient(Call& call) {
  call.ignore("kernel_size stride padding dilation ceil_mode");
  const Batched input(call.tensor("self"), spatialRankOf(call));
  const auto planes = [&](const Array& image) { return flatten(image, 2, image.rank()); };
  const Array zeros = planes(Array::zeros(input.x.dtype, input.x.dims));
  const Coordinates places = replacedAlong(zeros, 2, planes(input.alike(call.tensor("indices"))));
  return input.result(
      reshape(scatter(zeros, places, planes(input.alike(call.tensor("grad_output"))), kAdd), input.x.dims));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kWindows[] = {
    {"convolution conv1d conv2d conv3d conv1d.padding conv2d.padding conv3d.padding conv_transpose1d "
     "conv_transpose2d.input conv_transpose3d.input",
     convolution},
    {"convolution_backward", convolutionGradients},
    {"im2col", imageToColumns},
    {"col2im", columnsToImage},
    {"avg_pool1d avg_pool2d avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d "
     "_adaptive_avg_pool2d _adaptive_avg_pool3d",
     averagePool},
    {"avg_pool2d_backward _adaptive_avg_pool2d_backward", averagePoolGradient},
    {"max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices "
     "adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d",
     maximumPool},
    {"max_pool2d_with_indices_backward", maximumPoolGradient},
};

}  // namespace

KernelRows windowKernels() { return kWindows; }

}  // namespace graphmatch::compute::aten
