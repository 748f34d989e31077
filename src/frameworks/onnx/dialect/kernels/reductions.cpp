#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

using Reducer = Array (*)(const Array&, const Axes&);

template <Reduction Kind>
Array plainly(const Array& x, const Axes& axes) {
  return reduce(Kind, x, axes);
}

Array sumOfMagnitudes(const Array& x, const Axes& axes) { return sum(map(kAbs, accumulable(x)), axes); }
Array sumOfSquares(const Array& x, const Axes& axes) { return sum(accumulable(x) * accumulable(x), axes); }
Array euclideanNorm(const Array& x, const Axes& axes) { return norm(x, axes, 2); }
Array logOfSum(const Array& x, const Axes& axes) { return map(kLog, sum(wide(x), axes)); }

Array exactMean(const Array& x, const Axes& axes) {
  return x.isReal() ? mean(x, axes) : sum(accumulable(x), axes) / Array::ofInteger(countAlong(x, axes));
}

template <Reducer Reduce>
Datum reduction(Call& call) {
  const Array x = call.tensor(0);
  const bool isIdle = call.flag("noop_with_empty_axes") && call.integers("axes").empty();
  const Axes axes = isIdle ? Axes() : axesOf(call, x);
  const Array result = castTo(Reduce(x, axes), x.dtype);
  return call.flag("keepdims") ? result : squeeze(result, axes);
}

template <Reduction Extreme>
Datum positionOfExtreme(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  const Array positions = call.flag("select_last_index")
                              ? Array::ofInteger(x.dims[axis] - 1) - argExtreme(Extreme, flip(x, {axis}), axis)
                              : argExtreme(Extreme, x, axis);
  return call.flag("keepdims") ? positions : squeeze(positions, {axis});
}

template <Reduction Kind>
Datum cumulative(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  const Axes flipped = call.flag("reverse") ? Axes{axis} : Axes();
  return flip(accumulate(Kind, flip(x, flipped), axis, call.flag("exclusive")), flipped);
}

Datum topK(Call& call) {
  call.ignore("sorted");
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  const Array positions = slice(argsort(x, axis, call.flag("largest", true)), axis, {0, call.integer(1)});
  return Datum::several({takeAlong(x, axis, positions), positions});
}

/// The order of the rows of a matrix, by their first column, then their second, and so on.
Array lexicalOrder(const Array& rows) {
  Array order = Array::iota(rows.dims[0]);
  for (int64_t column = rows.dims[1]; column-- > 0;)
    order = take(order, 0, argsort(take(select(rows, 1, column), 0, order), 0, false));
  return order;
}

Datum unique(Call& call) {
  const Array x = call.has("axis") ? call.tensor(0) : reshape(call.tensor(0), {-1});
  const size_t axis = axisOf(call, x);
  const Array rows = flatten(moveAxis(x, static_cast<int64_t>(axis), 0), 1, x.rank());
  const Array order = lexicalOrder(rows);
  const Array sorted = take(rows, 0, order);
  const Array previous = pad(sorted, {1, 0}, {-1, 0}, Padding::Constant, Array::ofInteger(0));
  const Array differs = squeeze(reduce(Reduction::Maximum, compare(sorted, Relation::Unequal, previous), {1}), {1});
  const Array startsGroup = fillWhere(differs, compare(Array::iota(rows.dims[0]), Relation::Equal, 0), 1);
  const Array groupOfSorted = accumulate(Reduction::Sum, castTo(startsGroup, DType::I64), 0) - 1;
  Array firsts = take(order, 0, squeeze(nonzero(startsGroup), {1}));
  Array groups = scatter(order, {order}, groupOfSorted, kReplace);
  if (!call.flag("sorted")) {
    const Array byAppearance = argsort(firsts, 0, false);
    firsts = take(firsts, 0, byAppearance);
    groups = take(argsort(byAppearance, 0, false), 0, groups);
  }
  const Array counts = scatter(Array::zeros(DType::I64, firsts.dims), {groups}, Array::ofInteger(1), kAdd);
  return Datum::several({take(x, axis, firsts), firsts, groups, counts});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kReductions[] = {
    {"ReduceSum", reduction<plainly<Reduction::Sum>>},
    {"ReduceProd", reduction<plainly<Reduction::Product>>},
    {"ReduceMin", reduction<plainly<Reduction::Minimum>>},
    {"ReduceMax", reduction<plainly<Reduction::Maximum>>},
    {"ReduceMean", reduction<exactMean>},
    {"ReduceL1", reduction<sumOfMagnitudes>},
    {"ReduceL2", reduction<euclideanNorm>},
    {"ReduceSumSquare", reduction<sumOfSquares>},
    {"ReduceLogSum", reduction<logOfSum>},
    {"ReduceLogSumExp", reduction<logSumExp>},
    {"ArgMin", positionOfExtreme<Reduction::Minimum>},
    {"ArgMax", positionOfExtreme<Reduction::Maximum>},
    {"CumSum", cumulative<Reduction::Sum>},
    {"CumProd", cumulative<Reduction::Product>},
    {"TopK", topK},
    {"Unique", unique},
};

}  // namespace

KernelRows reductionKernels() { return kReductions; }

}  // namespace graphmatch::compute::onnx
