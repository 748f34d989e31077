#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// The coordinates of `x[indices]`, in which a mask stands for the coordinates of its true elements.
Coordinates subscriptCoordinates(Call& call, const Array& x) {
  Axes axes;
  Arrays picks;
  size_t next = 0;
  for (const Datum& index : call.data("indices")) {
    const bool isMask = index.array.dtype == DType::Bool || index.array.dtype == DType::U8;
    if (isMask) requireDims(index.array, dimsBetween(x.dims, next, next + index.array.rank()));
    if (isMask && index.array.rank() == 0) failUnknown("a mask of rank 0");
    if (index.isNone()) {
      ++next;
      continue;
    }
    for (const Array& pick : isMask ? unstack(nonzero(index.array), 1) : Arrays{index.asArray()}) {
      axes.push_back(next++);
      picks.push_back(pick);
    }
  }
  const bool areAdjacent = !axes.empty() && axes.back() - axes.front() + 1 == axes.size();
  return pickedAlong(x, axes, picks, areAdjacent ? axes.front() : 0);
}

Datum subscript(Call& call) {
  const Array x = call.tensor(0);
  return gather(x, subscriptCoordinates(call, x));
}

Datum putAtSubscript(Call& call) {
  const Array x = call.tensor(0);
  return scatter(x, subscriptCoordinates(call, x), castTo(call.tensor("values"), x.dtype),
                 call.flag("accumulate") ? kAdd : kReplace);
}

Datum selectIndices(Call& call) {
  const Array x = call.tensor(0);
  return rankedLike(take(atLeastVector(x), dimOf(call, x), atLeastVector(forwardIndices(call, "index"))), x);
}

/// Combines `updates` with the positions `index` of one axis.
Array updatedAlong(Call& call, const Array& updates, const Binary& combine) {
  const Array x = call.tensor(0);
  const size_t axis = dimOf(call, x);
  const Coordinates places = pickedAlong(atLeastVector(x), {axis}, {atLeastVector(call.tensor("index"))}, axis);
  return rankedLike(scatter(atLeastVector(x), places, updates, combine), x);
}

Datum addAtIndices(Call& call) {
  const Array source = call.tensor("source");
  return updatedAlong(call, source * castTo(call.tensor("alpha"), source.dtype), kAdd);
}

Datum fillAtIndices(Call& call) {
  return updatedAlong(call, fillValueOf(call, "value", call.tensor(0).dtype), kReplace);
}

Datum gatherAlong(Call& call) {
  call.ignore("sparse_grad");
  const Array x = atLeastVector(call.tensor(0));
  const Array indices = call.tensor("index");
  const size_t axis = dimOf(call, x);
  if (indices.count() == 0) return Array::zeros(x.dtype, indices.dims);
  return reshape(takeAlong(x, axis, atLeastVector(forwardIndices(call, "index"))), indices.dims);
}

/// As much of `src` as the index covers, or the one `value`.
Array scatteredValues(Call& call, const Array& indices, DType dtype) {
  if (call.has("value")) return fillValueOf(call, "value", dtype);
  Array source = atLeastVector(call.tensor("src"));
  for (size_t axis = 0; axis < indices.rank(); ++axis) source = slice(source, axis, {0, indices.dims[axis]});
  return source;
}

Datum scatterAlong(Call& call) {
  const Array given = call.tensor(0);
  const Array indices = atLeastVector(forwardIndices(call, "index"));
  const size_t axis = dimOf(call, given);
  const bool averages = call.text("reduce") == "mean";
  const bool includesSelf = call.flag("include_self", true);
  const Binary& combine = *choose<const Binary*>(call, "reduce",
                                                 {{"", nameOfCall(call) == "scatter_add" ? &kAdd : &kReplace},
                                                  {"add", &kAdd},
                                                  {"sum", &kAdd},
                                                  {"mean", &kAdd},
                                                  {"multiply", &kMultiply},
                                                  {"prod", &kMultiply},
                                                  {"amin", &kMinimum},
                                                  {"amax", &kMaximum}});
  call.ignore("src value");
  if (indices.count() == 0) return given;
  Array x = atLeastVector(given);
  const Coordinates places = replacedAlong(x, axis, indices);
  const Array updates = scatteredValues(call, indices, x.dtype);
  if (!includesSelf) {
    // An extreme may start from any of its updates.
    const bool isExtreme = &combine == &kMinimum || &combine == &kMaximum;
    x = scatter(x, places, isExtreme ? updates : scalarOf(&combine == &kMultiply ? 1 : 0, x.dtype), kReplace);
  }
  const Array y = scatter(x, places, updates, combine);
  if (!averages) return rankedLike(y, given);
  const Array counts =
      scatter(filled(Array::ofInteger(includesSelf ? 1 : 0), x.dims), places, Array::ofInteger(1), kAdd);
  const Array divisors = castTo(clamp(wide(counts), 1, kInfinity), y.dtype);
  return rankedLike(map(y.isReal() ? kDivide : kFloorDivide, y, divisors), given);
}

/// The first operand and its mask, broadcast together.
struct Masked {
  Array x;
  Coordinates chosen;
  Dims dims;
};

Masked maskedOperand(Call& call) {
  const Array mask = call.tensor("mask");
  const Dims dims = broadcastDims(call.tensor(0).dims, mask.dims);
  return {atLeastVector(broadcastTo(call.tensor(0), dims)), unstack(nonzero(atLeastVector(broadcastTo(mask, dims))), 1),
          dims};
}

Datum maskedSelect(Call& call) {
  const Masked masked = maskedOperand(call);
  return gather(masked.x, masked.chosen);
}

Datum maskedScatter(Call& call) {
  const Masked masked = maskedOperand(call);
  const Array source = call.tensor("source");
  const Array used = slice(reshape(source, {source.count()}), 0, {0, masked.chosen[0].count()});
  return reshape(scatter(masked.x, masked.chosen, used, kReplace), masked.dims);
}

Datum oneHot(Call& call) {
  const Array classes = forwardIndices(call, 0);
  int64_t count = call.integer("num_classes");
  if (count < 0) count = addSizes(reduce(Reduction::Maximum, classes, axesBetween(0, classes.rank())).integer(), 1);
  const Array zeros = Array::zeros(DType::I64, joinDims(classes.dims, {count}));
  return scatter(zeros, replacedAlong(zeros, classes.rank(), unsqueeze(classes, classes.rank())), Array::ofInteger(1),
                 kReplace);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kIndexing[] = {
    {"index.Tensor _unsafe_index.Tensor", subscript},
    {"index_put _unsafe_index_put", putAtSubscript},
    {"index_select", selectIndices},
    {"index_add", addAtIndices},
    {"index_copy", [](Call& call) -> Datum { return updatedAlong(call, call.tensor("source"), kReplace); }},
    {"index_fill.int_Scalar index_fill.int_Tensor", fillAtIndices},
    {"gather", gatherAlong},
    {"scatter.src scatter.value scatter.reduce scatter.value_reduce scatter_add scatter_reduce.two", scatterAlong},
    {"masked_select", maskedSelect},
    {"masked_scatter", maskedScatter},
    {"nonzero", [](Call& call) -> Datum { return nonzero(call.tensor(0)); }},
    {"nonzero_numpy where",
     [](Call& call) { return Datum::several(dataOf(unstack(nonzero(atLeastVector(call.tensor(0))), 1))); }},
    {"one_hot", oneHot},
};

}  // namespace

KernelRows indexingKernels() { return kIndexing; }

}  // namespace graphmatch::compute::aten
