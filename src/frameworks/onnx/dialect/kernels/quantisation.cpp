#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

/// A scale or a zero point for all of `x`, for each position of an axis, or for each block; so that it broadcasts.
Array spreadOver(Call& call, const Array& x, const Array& parameter) {
  call.ignore("axis");
  const int64_t block = call.integer("block_size", 0);
  if (parameter.count() == 1 && block == 0) return reshape(parameter, {});
  const size_t axis = axisOf(call, x, 1);
  if (block == 0) return broadcastTo(alongAxis(parameter, axis, x.rank()), x.dims);
  return broadcastTo(take(parameter, axis, Array::iota(x.dims[axis]) / Array::ofInteger(block)), x.dims);
}

/// `scaled`, shifted by `zeroPoint`, as the nearest number of `dtype`.
Array quantised(const Array& scaled, const Array& zeroPoint, DType dtype, bool saturates = true) {
  if (isFloating(dtype)) {
    const Array shifted = wide(scaled) + wide(zeroPoint);
    return castTo(saturates ? clamp(shifted, lowestOf(dtype), highestOf(dtype)) : shifted, dtype);
  }
  return castTo(clamp(map(kRound, wide(scaled)) + wide(zeroPoint), lowestOf(dtype), highestOf(dtype)), dtype);
}

Datum quantise(Call& call) {
  const Array x = call.tensor(0);
  const Array scale = spreadOver(call, x, call.tensor(1));
  const Array zeroPoint = call.has(2) ? spreadOver(call, x, call.tensor(2)) : scalarOf(0, DType::U8);
  // The quotient is rounded, which decides the ties.
  const Array scaled =
      castTo(wide(x) / wide(scale), dtypeOf(call, "precision", scale.isReal() ? scale.dtype : DType::F64));
  return quantised(scaled, zeroPoint, dtypeOf(call, "output_dtype", zeroPoint.dtype), call.flag("saturate", true));
}

Datum dequantise(Call& call) {
  const Array x = call.tensor(0);
  const Array scale = spreadOver(call, x, call.tensor(1));
  const Array centred = call.has(2) ? wide(x) - wide(spreadOver(call, x, call.tensor(2))) : wide(x);
  return castTo(centred * wide(scale), dtypeOf(call, "output_dtype", scale.dtype));
}

Datum quantiseDynamically(Call& call) {
  const Array x = call.tensor(0);
  const Axes all = axesBetween(0, x.rank());
  const Array low = clamp(squeeze(reduce(Reduction::Minimum, x, all), all), -kInfinity, 0);
  const Array high = clamp(squeeze(reduce(Reduction::Maximum, x, all), all), 0, kInfinity);
  const Array scale = fillWhere((high - low) / highestOf(DType::U8), compare(high, Relation::Equal, low), 1);
  const Array zeroPoint = quantised(-low / scale, Array::ofReal(0), DType::U8);
  return Datum::several({quantised(x / scale, zeroPoint, DType::U8), scale, zeroPoint});
}

/// A scale or a zero point of a product's operand. A vector lies along `axis`, and anything else broadcasts as it is.
Array parameterAlong(const Array& parameter, const Array& x, int64_t axis) {
  if (parameter.count() == 1) return reshape(wide(parameter), {});
  return parameter.rank() == 1 ? alongAxis(wide(parameter), axisIn(axis, x.rank()), x.rank()) : wide(parameter);
}

/// An operand less its zero point. Sums of products of these are exact in f64.
Array centredOperand(Call& call, int input, int zeroPoint, int64_t axis) {
  const Array x = call.tensor(input);
  return call.has(zeroPoint) ? wide(x) - parameterAlong(call.tensor(zeroPoint), x, axis) : wide(x);
}

/// The operands are `x, x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale, y_zero_point`.
Array requantised(Call& call, const Array& sums, int64_t inputAxis, int64_t weightAxis) {
  const Array scale =
      parameterAlong(call.tensor(1), sums, inputAxis) * parameterAlong(call.tensor(4), sums, weightAxis);
  const Array zeroPoint = reshape(call.tensor(7), {});
  return quantised(sums * scale / call.real(6), zeroPoint, zeroPoint.dtype);
}

Datum integerProduct(Call& call) {
  return castTo(matmul(centredOperand(call, 0, 2, -2), centredOperand(call, 1, 3, -1)), DType::I32);
}

Datum quantisedProduct(Call& call) {
  return requantised(call, matmul(centredOperand(call, 0, 2, -2), centredOperand(call, 3, 5, -1)), -2, -1);
}

Datum integerConvolution(Call& call) {
  return castTo(convolutionOf(call, centredOperand(call, 0, 2, 1), centredOperand(call, 1, 3, 0), std::nullopt),
                DType::I32);
}

Datum quantisedConvolution(Call& call) {
  const Array sums =
      convolutionOf(call, centredOperand(call, 0, 2, 1), centredOperand(call, 3, 5, 0), call.optionalTensor("B"));
  return requantised(call, sums, 1, 1);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kQuantisation[] = {
    {"QuantizeLinear com.microsoft.QuantizeLinear", quantise},
    {"DequantizeLinear com.microsoft.DequantizeLinear", dequantise},
    {"DynamicQuantizeLinear", quantiseDynamically},
    {"MatMulInteger", integerProduct},
    {"QLinearMatMul", quantisedProduct},
    {"ConvInteger", integerConvolution},
    {"QLinearConv", quantisedConvolution},
};

}  // namespace

KernelRows quantisationKernels() { return kQuantisation; }

}  // namespace graphmatch::compute::onnx
