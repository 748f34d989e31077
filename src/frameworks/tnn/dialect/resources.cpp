#include "frameworks/tnn/dialect/resources.h"

#include <algorithm>

#include "base/word_list.h"

namespace graphmatch::tnn {
namespace {

constexpr std::string_view kQuantisedPrefix = "Quantized";

constexpr std::string_view kWithWeights =
    "BatchNormCxx BatchNormalization Convolution Convolution1D Convolution3D Deconvolution HDRGuide InnerProduct "
    "InstBatchNormCxx PReLU Scale";

/// With one input, these have the other operand as their weight.
constexpr std::string_view kOfTwoOperands = "Add BiasAdd Div MatMul Maximum Minimum Mul SquaredDifference Sub";

constexpr std::string_view kWithoutWeights =
    "Abs Acos ArgMaxOrMin Asin Atan Cast Ceil Clip Concat Cos DetectionOutput Elu Erf Exp Expand Flatten Floor GELU "
    "HardSigmoid HardSwish Identity LRN Log LogSigmoid Neg Normalize Pad PadV2 Permute PixelShuffle Pooling Pooling3D "
    "Power PriorBox ReLU ReLU6 Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean "
    "ReduceMin ReduceProd ReduceSum ReduceSumSquare Reformat Relu Relu6 Reorg Reshape Rsqrt Selu Shape ShuffleChannel "
    "Sigmoid Sign Sin Softmax SoftmaxCaffe Softplus Softsign Split SplitV Sqrt StridedSlice StridedSliceV2 Tan Tanh "
    "Tile TopK Upsample";

bool isQuantised(const Node* layer) { return layer->op().starts_with(kQuantisedPrefix); }

std::string_view plainTypeOf(const Node& layer) {
  return layer.op().substr(isQuantised(&layer) ? kQuantisedPrefix.size() : 0);
}

}  // namespace

bool surelyHasWeights(const Node& layer) {
  const std::string_view type = plainTypeOf(layer);
  return isAmong(type, kWithWeights) || (isAmong(type, kOfTwoOperands) && layer.operands().size() == 1);
}

bool surelyHasNoWeights(const Node& layer) {
  const std::string_view type = plainTypeOf(layer);
  return isAmong(type, kWithoutWeights) || (isAmong(type, kOfTwoOperands) && layer.operands().size() > 1);
}

bool bringsWeights(const Node& layer) {
  const auto isWeight = [](const Argument& argument) { return argument.term.asTensor() != nullptr; };
  return std::ranges::any_of(layer.arguments(), isWeight);
}

bool hasScales(const Value& blob) {
  return isQuantised(blob.producer()) || std::ranges::any_of(blob.uses(), isQuantised, &Use::user);
}

}  // namespace graphmatch::tnn
