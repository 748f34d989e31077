// The sizes that convolutions, products and reductions give.
#include <algorithm>

#include "base/failure.h"
#include "dialect/broadcast.h"
#include "frameworks/tflite/dialect/typed_call.h"

namespace graphmatch::tflite {
namespace {

std::vector<Sizes> likeInput(const TypedCall& call) { return {call.sizes("input")}; }

int64_t positiveOption(const TypedCall& call, std::string_view name) {
  const int64_t number = call.number(name);
  if (number < 1) fail(name, " must be positive, not ", number);
  return number;
}

/// At how many places a window stops along `axis`, which is `d`, `h` or `w`.
Size placesAlong(const TypedCall& call, char axis, const Size& size, const Size& kernel) {
  const int64_t stride = positiveOption(call, cat("stride_", axis));
  if (call.text("padding") == "SAME") return quotient(size + (stride - 1), stride);
  const std::string dilation = cat("dilation_", axis, "_factor");
  const Size span = (kernel - 1) * (call.has(dilation) ? positiveOption(call, dilation) : 1) + 1;
  if (size.number() && span.number() && !size.isAtLeast(span)) failAsUnknown();
  return quotient(size - span + stride, stride);
}

Size withBias(const TypedCall& call, const Size& channels) {
  return call.has("bias") ? unify(channels, productOf(call.sizes("bias"))) : channels;
}

template <size_t AxisOfChannels>
std::vector<Sizes> convolution(const TypedCall& call) {
  const Sizes x = call.sizes("input", 4);
  const Sizes filter = call.sizes("filter", 4);
  const Size& whole = AxisOfChannels == 0 ? x[3] : filter[3];
  const Size& part = AxisOfChannels == 0 ? filter[3] : x[3];
  if (whole.number() && part.number() && !whole.isMultipleOf(part))
    fail("the filter does not fit the input's channels");
  return {{x[0], placesAlong(call, 'h', x[1], filter[1]), placesAlong(call, 'w', x[2], filter[2]),
           withBias(call, filter[AxisOfChannels])}};
}

std::vector<Sizes> convolution3d(const TypedCall& call) {
  const Sizes x = call.sizes("input", 5);
  const Sizes filter = call.sizes("filter", 5);
  return {{x[0], placesAlong(call, 'd', x[1], filter[0]), placesAlong(call, 'h', x[2], filter[1]),
           placesAlong(call, 'w', x[3], filter[2]), withBias(call, filter[4])}};
}

std::vector<Sizes> transposedConvolution(const TypedCall& call) { return {call.content("output_shape")}; }

std::vector<Sizes> pooling(const TypedCall& call) {
  const Sizes x = call.sizes("input", 4);
  return {{x[0], placesAlong(call, 'h', x[1], positiveOption(call, "filter_height")),
           placesAlong(call, 'w', x[2], positiveOption(call, "filter_width")), x[3]}};
}

std::vector<Sizes> resizing(const TypedCall& call) {
  const Sizes x = call.sizes("input", 4);
  const Sizes size = call.content("size");
  if (size.size() != 2) fail("size must be two numbers");
  return {{x[0], size[0], size[1], x[3]}};
}

std::vector<Sizes> fullyConnected(const TypedCall& call) {
  if (call.node().results().size() != 1) failAsUnknown();
  Sizes x = call.sizes("input");
  const Sizes filter = call.sizes("filter", 2);
  const Size units = withBias(call, filter[0]);
  if (call.number("keep_num_dims") != 0 && !x.empty()) {
    unify(x.back(), filter[1]);
    x.back() = units;
    return {x};
  }
  const Size count = productOf(x);
  if (count.number() && filter[1].number() && !count.isMultipleOf(filter[1])) fail("the filter does not fit the input");
  return {{quotient(count, filter[1]), units}};
}

std::vector<Sizes> batchMatmul(const TypedCall& call) {
  Sizes lhs = call.sizes("lhs");
  Sizes rhs = call.sizes("rhs");
  if (lhs.size() < 2 || rhs.size() < 2) fail("it multiplies matrices");
  if (call.number("adj_x") != 0) std::swap(lhs[lhs.size() - 2], lhs.back());
  if (call.number("adj_y") != 0) std::swap(rhs[rhs.size() - 2], rhs.back());
  unify(lhs.back(), rhs[rhs.size() - 2]);
  Broadcast batch = broadcastTogether(std::span(lhs).first(lhs.size() - 2), std::span(rhs).first(rhs.size() - 2));
  if (batch.clash) fail("the batches do not broadcast");
  batch.sizes.insert(batch.sizes.end(), {lhs[lhs.size() - 2], rhs.back()});
  return {batch.sizes};
}

/// An axis may be named twice.
std::vector<Sizes> reduction(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  if (x.empty()) return {x};
  std::vector<bool> isReduced(x.size());
  for (const int64_t axis : call.numbers("axis")) isReduced[compute::axisIn(axis, x.size())] = true;
  const bool keepsAxes = call.has("keep_dims") && call.number("keep_dims") != 0;
  Sizes sizes;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (!isReduced[axis] || keepsAxes) sizes.push_back(isReduced[axis] ? Size(1) : x[axis]);
  }
  return {sizes};
}

std::vector<Sizes> topK(const TypedCall& call) {
  Sizes x = call.sizes("input");
  const Sizes k = call.content("k");
  if (x.empty() || k.size() != 1) fail("it takes one k of the last axis");
  x.back() = k[0];
  return {x};
}

std::vector<Sizes> embeddingLookup(const TypedCall& call) {
  Sizes sizes = call.sizes("value");
  if (sizes.empty()) failAsUnknown();
  sizes[0] = call.sizes("lookup", 1)[0];
  return {sizes};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr SizeRuleRow kLayers[] = {
    {"CUMSUM DENSIFY DYNAMIC_UPDATE_SLICE FAKE_QUANT L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION LOG_SOFTMAX "
     "MATRIX_SET_DIAG REVERSE_SEQUENCE REVERSE_V2 SOFTMAX ZEROS_LIKE",
     likeInput},
    {"CONV_2D", convolution<0>},
    {"DEPTHWISE_CONV_2D", convolution<3>},
    {"CONV_3D", convolution3d},
    {"TRANSPOSE_CONV CONV_3D_TRANSPOSE", transposedConvolution},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", pooling},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", resizing},
    {"FULLY_CONNECTED", fullyConnected},
    {"BATCH_MATMUL", batchMatmul},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", reduction},
    {"TOPK_V2", topK},
    {"EMBEDDING_LOOKUP", embeddingLookup},
};

}  // namespace

std::span<const SizeRuleRow> sizeRulesOfLayers() { return kLayers; }

}  // namespace graphmatch::tflite
