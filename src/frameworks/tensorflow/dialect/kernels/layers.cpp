#include <algorithm>

#include "frameworks/tensorflow/dialect/kernels/table.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::compute::tensorflow {
namespace {

bool hasChannelsFirst(Call& call) { return choose<bool>(call, "data_format", {{"NHWC", false}, {"NCHW", true}}); }

/// An operand with its channels after the batch, as the kernels take it; and a result the other way.
Array imageOf(Call& call, Key key) {
  const Array x = call.tensor(key);
  requireRank(x, 4);
  return hasChannelsFirst(call) ? x : moveAxis(x, 3, 1);
}

Array asResult(Call& call, const Array& y, DType dtype) {
  return castTo(hasChannelsFirst(call) ? y : moveAxis(y, 1, 3), dtype);
}

/// The part for the height and the width of an attribute that has `each` numbers for each axis.
Dims spatialPart(Call& call, std::string_view name, int64_t others, size_t each = 1) {
  const Dims all = call.has(name) ? call.integers(name) : Dims(4 * each, others);
  if (all.size() != 4 * each) fail(name, " must be ", 4 * each, " numbers, not ", all.size());
  const size_t first = (hasChannelsFirst(call) ? 2 : 1) * each;
  for (size_t i = 0; i < all.size(); ++i) {
    if ((i < first || i >= first + 2 * each) && all[i] != others)
      failUnknown(cat(name, " along the batch or the channels"));
  }
  return dimsBetween(all, first, first + 2 * each);
}

Window windowOf(Call& call, const Dims& sizes, const Dims& kernel) {
  const std::string_view padding = call.text("padding");
  const Dims pads = padding == "EXPLICIT" ? spatialPart(call, "explicit_paddings", 0, 2) : Dims(4);
  const bool covers = choose<bool>(call, "padding", {{"SAME", true}, {"VALID", false}, {"EXPLICIT", false}});
  Window window = windowOver(sizes, kernel, spatialPart(call, "strides", 1), spatialPart(call, "dilations", 1),
                             {pads[0], pads[2]}, {pads[1], pads[3]});
  for (WindowAxis& axis : window) {
    if (covers) axis.padToCover();
    axis.countPlaces();
  }
  return window;
}

/// The filter as [output channels, input channels, height, width].
Array filterOf(Call& call) {
  call.ignore("use_cudnn_on_gpu");
  Array filter = call.tensor("filter");
  requireRank(filter, 4);
  if (call.node().op() == "DepthwiseConv2dNative") filter = unsqueeze(flatten(filter, 2, 4), 2);
  if (filter.dims[2] == 0) fail("the filter has no channels");
  return permute(filter, {3, 2, 0, 1});
}

Datum convolution(Call& call) {
  const Array x = imageOf(call, "input");
  const Array filter = filterOf(call);
  const Window window = windowOf(call, spatialDims(x), spatialDims(filter));
  return asResult(call, convolve(x, filter, window, x.dims[1] / filter.dims[1]), x.dtype);
}

Datum transposedConvolution(Call& call) {
  const Array x = imageOf(call, "out_backprop");
  const Array filter = filterOf(call);
  const Dims dims = call.integers("input_sizes");
  if (dims.size() != 4) failUnknown("input_sizes of other than four numbers");
  const size_t first = hasChannelsFirst(call) ? 2 : 1;
  const Window window = windowOf(call, dimsBetween(dims, first, first + 2), spatialDims(filter));
  if (Dims{window[0].places, window[1].places} != spatialDims(x)) fail("input_sizes does not fit ", x.spell());
  const Array y = asResult(call, convolveTransposed(x, filter, window, 1), x.dtype);
  requireDims(y, dims);
  return y;
}

Datum pooling(Call& call) {
  const Array x = imageOf(call, 0);
  requireReal(x);
  const Taps taps = tapsOf(windowOf(call, spatialDims(x), spatialPart(call, "ksize", 1)));
  const bool takesLargest = call.node().op() == "MaxPool";
  return asResult(call, takesLargest ? maxPool(x, taps).values : sumPool(x, taps) / countTaps(taps, false), x.dtype);
}

Datum biased(Call& call) {
  const Array x = call.tensor("value");
  const Array bias = call.tensor("bias");
  const size_t axis = axisIn(hasChannelsFirst(call) ? 1 : -1, x.rank());
  requireDims(bias, {x.dims[axis]});
  return x + alongAxis(bias, axis, x.rank());
}

/// Only the first result is computed: at inference, the others differ from kernel to kernel.
Datum normalised(Call& call) {
  call.ignore("exponential_avg_factor");
  const std::span<Value* const> results = call.node().results();
  const auto isRead = [](const Value* result) { return result->index() > 0 && result->useCount() > 0; };
  if (call.flag("is_training") || std::ranges::any_of(results, isRead)) failUnknown("the statistics of a batch");
  const Array x = imageOf(call, "x");
  const Array mean = perChannel(call.tensor("mean"), x);
  const Array variance = perChannel(call.tensor("variance"), x);
  const Array y = standardise(x, mean, variance, call.real("epsilon")).values;
  Data data(std::max<size_t>(results.size(), 1));
  data[0] = asResult(call, scaleChannels(y, call.tensor("scale"), call.tensor("offset")), x.dtype);
  return Datum::several(data);
}

Datum matrixProduct(Call& call) {
  call.ignore("grad_a grad_b");
  const auto matrix = [&](const char* operand, const char* flag) {
    const Array x = call.tensor(operand);
    requireRank(x, 2);
    return call.flag(flag) ? swapAxes(x, 0, 1) : x;
  };
  return castTo(matmul(matrix("a", "transpose_a"), matrix("b", "transpose_b")), call.tensor("a").dtype);
}

template <Array (*Function)(const Array&, const Axes&)>
Datum alongRows(Call& call) {
  const Array x = call.tensor(0);
  return castTo(Function(x, {axisIn(-1, x.rank())}), x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLayerKernels[] = {
    {"Conv2D DepthwiseConv2dNative", convolution},
    {"Conv2DBackpropInput", transposedConvolution},
    {"AvgPool MaxPool", pooling},
    {"BiasAdd", biased},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", normalised},
    {"MatMul", matrixProduct},
    {"Softmax", alongRows<softmax>},
    {"LogSoftmax", alongRows<logSoftmax>},
};

}  // namespace

KernelRows layerKernels() { return kLayerKernels; }

}  // namespace graphmatch::compute::tensorflow
