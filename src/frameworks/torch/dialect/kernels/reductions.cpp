#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// An absent or empty `dim` means all.
Axes reducedAxes(Call& call, const Array& x) {
  return call.integers("dim").empty() ? axesBetween(0, x.rank()) : dimsOf(call, x);
}

Array keptIfAsked(Call& call, const Array& result, const Axes& axes) {
  return call.flag("keepdim") ? result : squeeze(result, axes);
}

/// The operand in the dtype of its sum.
Array summand(Call& call) {
  const Array x = call.tensor(0);
  return castTo(x, dtypeOr(call, x.isReal() ? x.dtype : DType::I64));
}

template <Reduction Kind>
Datum total(Call& call) {
  const Array x = summand(call);
  const Axes axes = reducedAxes(call, x);
  return keptIfAsked(call, reduce(Kind, x, axes), axes);
}

template <Reduction Kind>
Datum extreme(Call& call) {
  const Array x = call.tensor(0);
  const Axes axes = reducedAxes(call, x);
  if (countAlong(x, axes) == 0) fail("an empty axis has no largest or smallest element");
  return keptIfAsked(call, reduce(Kind, x, axes), axes);
}

/// Here an empty list means no axes.
template <Reduction Kind>
Datum truth(Call& call) {
  const Array x = call.tensor(0);
  const Axes axes = call.has("dim") ? dimsOf(call, x) : axesBetween(0, x.rank());
  const Array flags = reduce(Kind, castTo(x, DType::Bool), axes);
  return keptIfAsked(call, castTo(flags, x.dtype == DType::U8 ? DType::U8 : DType::Bool), axes);
}

using FloatReducer = Array (*)(Call&, const Array&, const Axes&);

template <FloatReducer Reduce>
Datum inFloats(Call& call) {
  const Array given = call.tensor(0);
  const Array x = castTo(given, dtypeOr(call, floatFor(call, given.dtype)));
  const Axes axes = reducedAxes(call, x);
  requireReal(x);
  return keptIfAsked(call, castTo(Reduce(call, x, axes), x.dtype), axes);
}

Array meanOf(Call& /*call*/, const Array& x, const Axes& axes) { return mean(x, axes); }
Array logSumExpOf(Call& /*call*/, const Array& x, const Axes& axes) { return logSumExp(x, axes); }
Array normOf(Call& call, const Array& x, const Axes& axes) { return norm(x, axes, call.real(1, 2)); }

Array varianceOf(Call& call, const Array& x, const Axes& axes) {
  return variance(x, axes, call.real("correction", call.flag("unbiased", true) ? 1 : 0));
}

Array deviationOf(Call& call, const Array& x, const Axes& axes) { return map(kSqrt, varianceOf(call, x, axes)); }

template <FloatReducer Reduce>
Datum withMean(Call& call) {
  return Datum::several({inFloats<Reduce>(call), inFloats<meanOf>(call)});
}

template <Reduction Kind>
Datum extremeAlong(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = dimOf(call, x);
  const Array positions = argExtreme(Kind, atLeastVector(x), axis);
  const auto shaped = [&](const Array& result) { return rankedLike(keptIfAsked(call, result, {axis}), x); };
  return Datum::several({shaped(takeAlong(atLeastVector(x), axis, positions)), shaped(positions)});
}

template <Reduction Kind>
Datum positionOfExtreme(Call& call) {
  if (call.has("dim")) return extremeAlong<Kind>(call).items[1];
  const Array x = call.tensor(0);
  return reshape(argExtreme(Kind, reshape(x, {-1}), 0), Dims(call.flag("keepdim") ? x.rank() : 0, 1));
}

template <Reduction Kind>
Datum cumulative(Call& call) {
  const Array x = summand(call);
  return rankedLike(accumulate(Kind, atLeastVector(x), dimOf(call, x)), x);
}

/// The first `k` elements in order, or all, and their positions.
Datum sorted(Call& call) {
  call.ignore("stable sorted");
  const Array x = call.tensor(0);
  const size_t axis = dimOf(call, x);
  const Array order = argsort(atLeastVector(x), axis, call.flag("descending") || call.flag("largest"));
  const Array positions = slice(order, axis, {0, call.integer("k", order.dims[axis])});
  return Datum::several({rankedLike(takeAlong(atLeastVector(x), axis, positions), x), rankedLike(positions, x)});
}

Datum membership(Call& call) {
  call.ignore("assume_unique");
  const DType dtype = promotedDtypeOf(call, {call.datum(0), call.datum(1)});
  const Array elements = castTo(call.tensor(0), dtype);
  const Axes last = {elements.rank()};
  const Array hits =
      compare(unsqueeze(elements, last[0]), Relation::Equal, reshape(castTo(call.tensor(1), dtype), {-1}));
  const Array isIn = squeeze(reduce(Reduction::Maximum, hits, last), last);
  return call.flag("invert") ? logicalNot(isIn) : isIn;
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kReductions[] = {
    {"sum sum.dim_IntList", total<Reduction::Sum>},
    {"prod prod.dim_int", total<Reduction::Product>},
    {"min amin", extreme<Reduction::Minimum>},
    {"max amax", extreme<Reduction::Maximum>},
    {"all all.dim all.dims", truth<Reduction::Minimum>},
    {"any any.dim any.dims", truth<Reduction::Maximum>},
    {"isin.Tensor_Tensor isin.Tensor_Scalar isin.Scalar_Tensor", membership},
    {"mean mean.dim", inFloats<meanOf>},
    {"logsumexp", inFloats<logSumExpOf>},
    {"linalg_vector_norm norm.Scalar norm.ScalarOpt_dim", inFloats<normOf>},
    {"var var.dim var.correction", inFloats<varianceOf>},
    {"std std.dim std.correction", inFloats<deviationOf>},
    {"var_mean var_mean.dim var_mean.correction", withMean<varianceOf>},
    {"std_mean std_mean.dim std_mean.correction", withMean<deviationOf>},
    {"min.dim", extremeAlong<Reduction::Minimum>},
    {"max.dim", extremeAlong<Reduction::Maximum>},
    {"argmin", positionOfExtreme<Reduction::Minimum>},
    {"argmax", positionOfExtreme<Reduction::Maximum>},
    {"cumsum", cumulative<Reduction::Sum>},
    {"cumprod", cumulative<Reduction::Product>},
    {"sort sort.stable topk", sorted},
    {"argsort argsort.stable", [](Call& call) { return sorted(call).items[1]; }},
};

}  // namespace

KernelRows reductionKernels() { return kReductions; }

}  // namespace graphmatch::compute::aten
