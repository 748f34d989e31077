#include "frameworks/tflite/dialect/size_rules.h"

#include "base/failure.h"
#include "base/word_list.h"
#include "typing/size_contents.h"
#include "typing/size_rules.h"

namespace graphmatch::tflite {
namespace {

using typing::failAsUnknown;
using typing::TypedCall;
using typing::unify;

int64_t positiveOption(const TypedCall& call, std::string_view name) {
  const int64_t number = call.number(name);
  if (number < 1) fail(name, " must be positive, not ", number);
  return number;
}

/// At how many places a window stops along `axis`, which is `d`, `h` or `w`.
Size placesAlong(const TypedCall& call, char axis, const Size& size, const Size& kernel) {
  const int64_t stride = positiveOption(call, cat("stride_", axis));
  if (call.text("padding") == "SAME") return quotient(size + (stride - 1), stride);
  const std::string name = cat("dilation_", axis, "_factor");
  const std::string_view dilation = name;
  return typing::placesOfWindow(size, kernel, stride, call.has(dilation) ? positiveOption(call, dilation) : 1);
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

std::vector<Sizes> pooling(const TypedCall& call) {
  const Sizes x = call.sizes("input", 4);
  return {{x[0], placesAlong(call, 'h', x[1], positiveOption(call, "filter_height")),
           placesAlong(call, 'w', x[2], positiveOption(call, "filter_width")), x[3]}};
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

std::vector<Sizes> embeddingLookup(const TypedCall& call) {
  Sizes sizes = call.sizes("value");
  if (sizes.empty()) failAsUnknown();
  sizes[0] = call.sizes("lookup", 1)[0];
  return {sizes};
}

/// The shape is the operand if that is a vector, and otherwise the option `new_shape`, in which `[0]` means a scalar.
std::vector<Sizes> reshaping(const TypedCall& call) {
  Sizes sizes;
  if (call.has("shape") && call.sizes("shape").size() == 1) {
    sizes = call.content("shape");
  } else {
    const compute::Dims stated = call.numbers("new_shape");
    if (stated != compute::Dims{0}) sizes.assign(stated.begin(), stated.end());
  }
  return {typing::reshaped(call.operand("input"), sizes)};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr typing::RuleRow<typing::SizeRule> kSizeRules[] = {
    {"RESHAPE", reshaping},
    {"CONV_2D", convolution<0>},
    {"DEPTHWISE_CONV_2D", convolution<3>},
    {"CONV_3D", convolution3d},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", pooling},
    {"FULLY_CONNECTED", fullyConnected},
    {"EMBEDDING_LOOKUP", embeddingLookup},
    {"CUMSUM DENSIFY DYNAMIC_UPDATE_SLICE FAKE_QUANT L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION LOG_SOFTMAX "
     "MATRIX_SET_DIAG REVERSE_SEQUENCE REVERSE_V2 SOFTMAX ZEROS_LIKE",
     typing::likeOperand<0>},
    {"SELECT", typing::likeOperand<1>},
    {"CONV_3D_TRANSPOSE FILL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM TRANSPOSE_CONV", typing::heldByOperand<0>},
    {"BROADCAST_TO", typing::heldByOperand<1>},
    {"SCATTER_ND", typing::heldByOperand<2>},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", typing::resizing},
    {"BATCH_MATMUL", typing::batchMatmul},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", typing::reduction},
    {"TOPK_V2", typing::topK},
    {"EXPAND_DIMS", typing::expanding},
    {"SQUEEZE", typing::squeezing},
    {"TRANSPOSE", typing::transposing},
    {"ADD_N", typing::adding},
    {"CONCATENATION", typing::joining},
    {"PACK", typing::packing},
    {"UNPACK", typing::unpacking},
    {"SPLIT", typing::splitting},
    {"SPLIT_V", typing::splittingBySizes},
    {"SLICE", typing::slicing},
    {"STRIDED_SLICE", typing::slicingWithStrides},
    {"GATHER", typing::gathering},
    {"GATHER_ND", typing::gatheringByCoordinates},
    {"MIRROR_PAD PAD PADV2", typing::padding},
    {"TILE", typing::tiling},
    {"DEPTH_TO_SPACE", typing::channelsToBlocks},
    {"SPACE_TO_DEPTH", typing::blocksToChannels},
    {"BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND", typing::movingBatches},
    {"ONE_HOT", typing::oneHot},
    {"RANGE", typing::counting},
    {"SHAPE", typing::oneForEachAxis},
    {"RANK", typing::scalar},
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr typing::RuleRow<typing::ContentRule> kContentRules[] = {
    {"SHAPE", typing::contents::sizesOfOperand},
    {"RANK", typing::contents::rankOfOperand},
    {"CAST EXPAND_DIMS RESHAPE SQUEEZE", typing::contents::unchanged},
    {"CONCATENATION PACK", typing::contents::joined},
    {"ADD", typing::contents::added},
    {"SUB", typing::contents::subtracted},
    {"MUL", typing::contents::multiplied},
    {"DIV FLOOR_DIV", typing::contents::divided},
    {"STRIDED_SLICE", typing::contents::sliceWithStrides},
    {"SLICE", typing::contents::plainSlice},
    {"GATHER", typing::contents::picked},
    {"REDUCE_PROD", typing::contents::productOfAll},
};

}  // namespace

typing::SizeRule sizeRuleFor(const Signature& signature) {
  static const auto rules = indexByWords<typing::SizeRule>(kSizeRules);
  return signature.pointwise ? typing::broadcastOperands : findOrNull(rules, signature.op);
}

typing::ContentRule contentRuleFor(const Node& call) {
  static const auto rules = indexByWords<typing::ContentRule>(kContentRules);
  const Term* activation = call.argument("fused_activation_function");
  return activation && activation->text() != "NONE" ? nullptr : findOrNull(rules, call.op());
}

}  // namespace graphmatch::tflite
