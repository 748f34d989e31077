#include "frameworks/tensorflow/dialect/kernels/table.h"

#include <cmath>

#include "base/word_list.h"
#include "compute/kernel_index.h"
#include "compute/math_calls.h"
#include "compute/move_calls.h"

namespace graphmatch::compute::tensorflow {
namespace {

template <const Binary& Function>
Datum binary(Call& call) {
  return map(Function, call.tensor(0), call.tensor(1));
}

template <double (*Function)(double)>
Datum onReals(Call& call) {
  return mapReals(call.tensor(0), Function);
}

template <Array (*Test)(const Array&)>
Datum test(Call& call) {
  return Test(call.tensor(0));
}

Datum scaledExponentialLinear(Call& call) {
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  return elu(call.tensor(0), kAlpha, kScale);
}

/// A quotient of floats is rounded to its dtype first.
Datum flooredQuotient(Call& call) {
  const Array x = call.tensor(0);
  return x.isReal() ? map(kFloor, x / call.tensor(1)) : map(kFloorDivide, x, call.tensor(1));
}

/// A negative number of diagonals keeps all on that side.
Datum band(Call& call) {
  const int64_t below = call.integer("num_lower");
  const int64_t above = call.integer("num_upper");
  const Array x = below < 0 ? call.tensor(0) : triangle(call.tensor(0), true, -below);
  return above < 0 ? x : triangle(x, false, above);
}

Datum clipped(Call& call) { return map(kMaximum, map(kMinimum, call.tensor(0), call.tensor(2)), call.tensor(1)); }

Datum converted(Call& call) {
  const std::optional<DType> dtype = dtypeNamed(call.text("DstT"));
  if (!dtype) failUnknown(cat("a cast to ", printable(call.text("DstT"))));
  return castTo(call.tensor(0), *dtype);
}

Datum sizeOfOperand(Call& call) {
  call.ignore("out_type");
  return castTo(Array::ofInteger(call.tensor(0).count()), call.dtypeOfResult());
}

Datum largest(Call& call) {
  call.ignore("index_type");
  return calls::largestOfRows(call);
}

/// It gives floats, whatever it gets.
Datum resizedLinearly(Call& call) {
  call.readFloatsAs(DType::F32);
  return castTo(calls::resizedLinearly(call).asArray(), DType::F32);
}

Datum contracted(Call& call) {
  const Arrays operands = call.tensors("inputs");
  if (operands.empty()) fail("there are no operands");
  return castTo(einsum(call.text("equation"), operands), operands[0].dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kPlainKernels[] = {
    {"Abs", calls::unary<kAbs>},
    {"Acos", calls::unary<kAcos>},
    {"Asin", calls::unary<kAsin>},
    {"Atan", calls::unary<kAtan>},
    {"Ceil", calls::unary<kCeil>},
    {"Cos", calls::unary<kCos>},
    {"Cosh", calls::unary<kCosh>},
    {"Erf", calls::unary<kErf>},
    {"Exp", calls::unary<kExp>},
    {"Floor", calls::unary<kFloor>},
    {"Inv Reciprocal", calls::unary<kReciprocal>},
    {"Log", calls::unary<kLog>},
    {"Neg", calls::unary<kNegate>},
    {"Relu", calls::unary<kRelu>},
    {"Rint Round", calls::unary<kRound>},
    {"Sigmoid", calls::unary<kSigmoid>},
    {"Sign", calls::unary<kSign>},
    {"Sin", calls::unary<kSin>},
    {"Sinh", calls::unary<kSinh>},
    {"Softplus", calls::unary<kSoftplus>},
    {"Softsign", calls::unary<kSoftsign>},
    {"Sqrt", calls::unary<kSqrt>},
    {"Tan", calls::unary<kTan>},
    {"Tanh", calls::unary<kTanh>},
    {"Erfc", onReals<std::erfc>},
    {"Expm1", onReals<std::expm1>},
    {"Log1p", onReals<std::log1p>},
    {"IsInf", test<isInfinite>},
    {"IsNan", test<isNan>},
    {"Rsqrt", calls::reciprocalRoot},
    {"Square", calls::squared},
    {"Relu6", calls::clamped<0, 6>},
    {"LeakyRelu", calls::leaky},
    {"Elu", calls::exponentialLinear},
    {"Selu", scaledExponentialLinear},
    {"LogicalNot", calls::negated},
    {"ClipByValue", clipped},
    {"Cast", converted},
    {"Add AddV2", binary<kAdd>},
    {"Sub", binary<kSubtract>},
    {"Mul", binary<kMultiply>},
    {"Div RealDiv", binary<kDivide>},
    {"FloorDiv", flooredQuotient},
    {"FloorMod", binary<kFloorRemainder>},
    {"Mod TruncateMod", binary<kTruncatedRemainder>},
    {"Pow", binary<kPower>},
    {"Atan2", binary<kAtan2>},
    {"Maximum", binary<kMaximum>},
    {"Minimum", binary<kMinimum>},
    {"BitwiseAnd LogicalAnd", binary<kBitAnd>},
    {"BitwiseOr LogicalOr", binary<kBitOr>},
    {"BitwiseXor", binary<kBitXor>},
    {"SquaredDifference", calls::squaredDifference},
    {"AddN", calls::sumOfOperands},
    {"Equal", calls::comparison<Relation::Equal>},
    {"NotEqual", calls::comparison<Relation::Unequal>},
    {"Less", calls::comparison<Relation::Less>},
    {"LessEqual", calls::comparison<Relation::LessOrEqual>},
    {"Greater", calls::comparison<Relation::Greater>},
    {"GreaterEqual", calls::comparison<Relation::GreaterOrEqual>},
    {"Select", calls::selectRows},
    {"SelectV2", calls::selected},
    {"BatchMatMul BatchMatMulV2", calls::batchMatmul},
    {"Einsum", contracted},
    {"Sum", calls::reduction<Reduction::Sum>},
    {"Prod", calls::reduction<Reduction::Product>},
    {"Any Max", calls::reduction<Reduction::Maximum>},
    {"All Min", calls::reduction<Reduction::Minimum>},
    {"Mean", calls::average},
    {"ArgMax", calls::positionOfLargest},
    {"ArgMin", calls::positionOfLeast},
    {"Cumsum", calls::cumulativeSum},
    {"TopKV2", largest},
    {"ResizeBilinear", resizedLinearly},
    {"ResizeNearestNeighbor", calls::resizedToNearest},
    {"Reshape", [](Call& call) -> Datum { return reshape(call.tensor(0), call.integers("shape")); }},
    {"ExpandDims", calls::expanded},
    {"Squeeze", calls::squeezed},
    {"Transpose", calls::transposed},
    {"ReverseV2", calls::reversed},
    {"ConcatV2", calls::joined},
    {"Pack", calls::stacked},
    {"Unpack", calls::unpacked},
    {"Split SplitV", calls::parts},
    {"Slice", calls::sliced},
    {"StridedSlice", calls::slicedWithStrides},
    {"Gather GatherV2", calls::gathered},
    {"GatherNd", calls::gatheredByCoordinates},
    {"MirrorPad Pad PadV2", calls::padded},
    {"DepthToSpace", calls::channelsToBlocks},
    {"SpaceToDepth", calls::blocksToChannels},
    {"SpaceToBatchND", calls::spaceToBatch},
    {"BatchToSpaceND", calls::batchToSpace},
    {"MatrixBandPart", band},
    {"Tile", calls::tiled},
    {"BroadcastTo", calls::broadcast},
    {"Fill", calls::filledWith},
    {"ZerosLike", calls::zerosLike},
    {"OnesLike", [](Call& call) -> Datum { return calls::zerosLike(call).asArray() + 1; }},
    {"OneHot", calls::oneHot},
    {"Range", calls::counting},
    {"Shape", calls::shapeOfOperand},
    {"Size", sizeOfOperand},
    {"Rank", calls::rankOfOperand},
};

}  // namespace

Kernel kernelFor(std::string_view op) {
  static const ViewMap<Kernel> kernels = indexKernels({KernelRows(kPlainKernels), layerKernels(), controlKernels()});
  return findOrNull(kernels, op);
}

}  // namespace graphmatch::compute::tensorflow
