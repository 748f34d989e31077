#include "frameworks/tensorflow/dialect/size_rules.h"

#include "base/failure.h"
#include "base/word_list.h"
#include "typing/size_contents.h"
#include "typing/size_rules.h"

namespace graphmatch::tensorflow {
namespace {

using compute::Dims;
using typing::failAsUnknown;
using typing::TypedCall;
using typing::unify;

bool hasChannelsFirst(const TypedCall& call) { return call.text("data_format").starts_with("NC"); }

size_t axisOfChannels(const TypedCall& call, size_t rank) {
  if (rank < 2) fail("it needs a batch and channels");
  return hasChannelsFirst(call) ? 1 : rank - 1;
}

/// An attribute with `each` numbers for each axis.
Dims numbersByAxis(const TypedCall& call, std::string_view name, size_t rank, size_t each = 1) {
  Dims numbers = call.has(name) ? call.numbers(name) : Dims(rank * each, 1);
  if (numbers.size() != rank * each) fail(name, " must be ", rank * each, " numbers, not ", numbers.size());
  return numbers;
}

/// `x` with the places of a window in place of its spatial sizes.
Sizes underWindow(const TypedCall& call, Sizes x, std::span<const Size> kernel) {
  const Dims strides = numbersByAxis(call, "strides", x.size());
  const Dims dilations = numbersByAxis(call, "dilations", x.size());
  const std::string_view padding = call.text("padding");
  if (!isAmong(padding, "SAME VALID EXPLICIT")) fail("padding is SAME, VALID or EXPLICIT, not ", quote(padding));
  const Dims pads = padding == "EXPLICIT" ? numbersByAxis(call, "explicit_paddings", x.size(), 2) : Dims(2 * x.size());
  for (size_t i = 0; i < kernel.size(); ++i) {
    const size_t axis = i + (hasChannelsFirst(call) ? 2 : 1);
    const Size padded = x[axis] + pads[2 * axis] + pads[2 * axis + 1];
    x[axis] = typing::placesOfWindow(padded, padding == "SAME" ? 1 : kernel[i], strides[axis], dilations[axis]);
  }
  return x;
}

template <size_t Rank>
std::vector<Sizes> convolution(const TypedCall& call) {
  if (call.has("filter_format") && call.text("filter_format") != "HWIO") failAsUnknown();
  const Sizes filter = call.sizes("filter", Rank);
  if (call.operand("input").type().shape.value_or(Shape(Rank)).size() != Rank) failAsUnknown();
  const Sizes x = call.operand("input").type().shape ? call.sizes("input") : Sizes(Rank);
  Sizes y = underWindow(call, x, std::span(filter).first(Rank - 2));
  Size& channels = y[axisOfChannels(call, Rank)];
  const Size& read = filter[Rank - 2];
  if (channels.number() && read.number() && !channels.isMultipleOf(read))
    fail("the filter does not fit the input's channels");
  const bool isDepthwise = call.node().op().find("Depthwise") != std::string_view::npos;
  channels = isDepthwise ? read * filter.back() : filter.back();
  return {y};
}

std::vector<Sizes> transposedConvolution(const TypedCall& call) {
  const Sizes x = call.sizes("out_backprop", 4);
  Sizes y = call.content("input_sizes");
  if (y.size() != 4) failAsUnknown();
  y[0] = unify(y[0], x[0]);
  return {y};
}

template <size_t Rank>
std::vector<Sizes> pooling(const TypedCall& call) {
  const Dims window = numbersByAxis(call, "ksize", Rank);
  const size_t channels = axisOfChannels(call, Rank);
  if (window[0] != 1 || window[channels] != 1) failAsUnknown();
  const auto first = window.begin() + (hasChannelsFirst(call) ? 2 : 1);
  return {underWindow(call, call.sizes(0, Rank), Sizes(first, first + (Rank - 2)))};
}

std::vector<Sizes> addingBias(const TypedCall& call) {
  Sizes x = call.sizes("value");
  Size& channels = x[axisOfChannels(call, x.size())];
  if (call.operand("bias").type().shape) channels = unify(channels, call.sizes("bias", 1)[0]);
  return {x};
}

/// What a kernel keeps for the gradient is up to that kernel.
std::vector<Sizes> normalising(const TypedCall& call) {
  const Sizes x = call.sizes("x");
  return {x, Sizes(1), Sizes(1), Sizes(1), Sizes(1), Sizes(1)};
}

std::vector<Sizes> matrixProduct(const TypedCall& call) {
  const auto matrix = [&](const char* operand, const char* flag) {
    Sizes sizes = call.operand(operand).type().shape ? call.sizes(operand, 2) : Sizes(2);
    if (call.number(flag) != 0) std::swap(sizes[0], sizes[1]);
    return sizes;
  };
  const Sizes a = matrix("a", "transpose_a");
  const Sizes b = matrix("b", "transpose_b");
  unify(a[1], b[0]);
  return {{a[0], b[1]}};
}

std::vector<Sizes> reshaping(const TypedCall& call) {
  return {typing::reshaped(call.operand(0), call.content("shape"))};
}

Sizes sizesInAttribute(const Term* shape) {
  if (!shape || !shape->is(Term::Kind::List)) failAsUnknown();
  Sizes sizes;
  for (const Term& size : shape->items()) sizes.push_back(size.asInt() < 0 ? Size() : Size(size.asInt()));
  return sizes;
}

std::vector<Sizes> stated(const TypedCall& call) { return {sizesInAttribute(call.node().argument("shape"))}; }

/// An Assign without `validate_shape` may give the variable, which is its first operand, any shape.
std::vector<Sizes> statedUnlessResized(const TypedCall& call) {
  for (const Use* use : call.node().result()->uses()) {
    const Term* checksShape = use->index() == 0 ? use->user()->argument("validate_shape") : nullptr;
    if (checksShape && !checksShape->asBool()) failAsUnknown();
  }
  return stated(call);
}

std::vector<Sizes> statedForEach(const TypedCall& call) {
  const std::span<const Term> shapes = call.term("output_shapes").items();
  if (shapes.size() != call.node().results().size()) failAsUnknown();
  std::vector<Sizes> sizes;
  for (const Term& shape : shapes) sizes.push_back(sizesInAttribute(&shape));
  return sizes;
}

std::vector<Sizes> ofVariable(const TypedCall& call) {
  const Node& handle = *call.operand(0).producer();
  return {sizesInAttribute(handle.op() == "VarHandleOp" ? handle.argument("shape") : nullptr)};
}

std::vector<Sizes> eachLikeItsOperand(const TypedCall& call) {
  std::vector<Sizes> sizes;
  for (const Value* operand : call.operands(0)) sizes.push_back(TypedCall::sizesOf(*operand));
  if (sizes.empty()) failAsUnknown();
  return sizes;
}

/// The Merge of a loop has one operand here, and may have other sizes in each iteration.
std::vector<Sizes> merging(const TypedCall& call) {
  const std::vector<Sizes> operands = eachLikeItsOperand(call);
  if (operands.size() < 2 || call.operands(0)[0]->producer()->op() == "Enter") failAsUnknown();
  Sizes common = operands[0];
  for (const Sizes& sizes : operands) {
    if (sizes.size() != common.size()) failAsUnknown();
    for (size_t axis = 0; axis < common.size(); ++axis) {
      if (!common[axis].is(sizes[axis])) common[axis] = Size();
    }
  }
  return {common, Sizes()};
}

std::vector<Sizes> ofConstant(const TypedCall& call) {
  const Tensor* content = call.term("value").asTensor();
  if (!content) failAsUnknown();
  return {Sizes(content->dims.begin(), content->dims.end())};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr typing::RuleRow<typing::SizeRule> kSizeRules[] = {
    {"Const", ofConstant},
    {"Conv2D DepthwiseConv2dNative _FusedConv2D _FusedDepthwiseConv2dNative", convolution<4>},
    {"Conv3D", convolution<5>},
    {"Conv2DBackpropInput", transposedConvolution},
    {"AvgPool MaxPool", pooling<4>},
    {"AvgPool3D MaxPool3D", pooling<5>},
    {"BiasAdd", addingBias},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", normalising},
    {"MatMul _FusedMatMul", matrixProduct},
    {"Reshape", reshaping},
    {"Placeholder PlaceholderWithDefault", stated},
    {"Variable VariableV2", statedUnlessResized},
    {"Case If StatelessCase StatelessIf StatelessWhile While", statedForEach},
    {"ReadVariableOp", ofVariable},
    {"IdentityN", eachLikeItsOperand},
    {"Merge", merging},
    {"CheckNumerics Cumprod Cumsum EnsureShape Enter Exit FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars Identity LRN "
     "LogSoftmax LoopCond MatrixBandPart NextIteration OnesLike PreventGradient ReverseSequence ReverseV2 Snapshot "
     "Softmax StopGradient Switch ZerosLike",
     typing::likeOperand<0>},
    {"Assign Select", typing::likeOperand<1>},
    {"Fill RandomStandardNormal RandomUniform RandomUniformInt TruncatedNormal", typing::heldByOperand<0>},
    {"BroadcastTo", typing::heldByOperand<1>},
    {"ScatterNd", typing::heldByOperand<2>},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor", typing::resizing},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", typing::batchMatmul},
    {"All Any ArgMax ArgMin Max Mean Min Prod Sum", typing::reduction},
    {"TopKV2", typing::topK},
    {"ExpandDims", typing::expanding},
    {"Squeeze", typing::squeezing},
    {"Transpose", typing::transposing},
    {"AddN", typing::adding},
    {"ConcatV2", typing::joining},
    {"Pack", typing::packing},
    {"Unpack", typing::unpacking},
    {"Split", typing::splitting},
    {"SplitV", typing::splittingBySizes},
    {"Slice", typing::slicing},
    {"StridedSlice", typing::slicingWithStrides},
    {"Gather GatherV2", typing::gathering},
    {"GatherNd", typing::gatheringByCoordinates},
    {"MirrorPad Pad PadV2", typing::padding},
    {"Tile", typing::tiling},
    {"DepthToSpace", typing::channelsToBlocks},
    {"SpaceToDepth", typing::blocksToChannels},
    {"BatchToSpaceND SpaceToBatchND", typing::movingBatches},
    {"OneHot", typing::oneHot},
    {"Range", typing::counting},
    {"Shape", typing::oneForEachAxis},
    {"Rank Size", typing::scalar},
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr typing::RuleRow<typing::ContentRule> kContentRules[] = {
    {"Shape", typing::contents::sizesOfOperand},
    {"Rank", typing::contents::rankOfOperand},
    {"Cast ExpandDims Identity Reshape Squeeze", typing::contents::unchanged},
    {"ConcatV2 Pack", typing::contents::joined},
    {"Add AddV2", typing::contents::added},
    {"Sub", typing::contents::subtracted},
    {"Mul", typing::contents::multiplied},
    {"Div FloorDiv", typing::contents::divided},
    {"StridedSlice", typing::contents::sliceWithStrides},
    {"Slice", typing::contents::plainSlice},
    {"Gather GatherV2", typing::contents::picked},
    {"Prod", typing::contents::productOfAll},
};

}  // namespace

typing::SizeRule sizeRuleFor(const Signature& signature) {
  static const auto rules = indexByWords<typing::SizeRule>(kSizeRules);
  return signature.pointwise ? typing::broadcastOperands : findOrNull(rules, signature.op);
}

typing::ContentRule contentRuleFor(std::string_view op) {
  static const auto rules = indexByWords<typing::ContentRule>(kContentRules);
  return findOrNull(rules, op);
}

}  // namespace graphmatch::tensorflow
