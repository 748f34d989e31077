#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

const Binary& combinerOf(Call& call) {
  return *choose<const Binary*>(call, "reduction",
                                {{"", &kReplace},
                                 {"none", &kReplace},
                                 {"add", &kAdd},
                                 {"mul", &kMultiply},
                                 {"min", &kMinimum},
                                 {"max", &kMaximum}});
}

/// The last axis of `indices` holds coordinates of `x`, after `batchAxes` axes that the two have in common.
Coordinates tupleCoordinates(const Array& x, const Array& indices, int64_t batchAxes) {
  const size_t last = axisIn(-1, indices.rank());
  if (batchAxes < 0 || batchAxes > static_cast<int64_t>(last) || indices.dims[last] + batchAxes > std::ssize(x.dims))
    fail("the indices ", indices.spell(), " do not fit ", x.spell());
  Arrays picks;
  for (int64_t axis = 0; axis < batchAxes; ++axis) picks.push_back(alongAxis(Array::iota(x.dims[axis]), axis, last));
  for (const Array& coordinate : unstack(indices, last)) picks.push_back(coordinate);
  if (picks.empty()) failUnknown("indices without coordinates");
  return pickedAlong(x, axesBetween(0, picks.size()), picks, 0);
}

Datum gatherSlices(Call& call) {
  const Array x = call.tensor(0);
  return take(x, axisOf(call, x), call.tensor(1));
}

Datum gatherElements(Call& call) {
  const Array x = call.tensor(0);
  return takeAlong(x, axisOf(call, x), call.tensor(1));
}

Datum gatherTuples(Call& call) {
  const Array x = call.tensor(0);
  return gather(x, tupleCoordinates(x, call.tensor(1), call.integer("batch_dims", 0)));
}

Datum scatterElements(Call& call) {
  const Array x = call.tensor(0);
  const Array indices = call.tensor(1);
  requireDims(call.tensor(2), indices.dims);
  return scatter(x, replacedAlong(x, axisOf(call, x), indices), call.tensor(2), combinerOf(call));
}

Datum scatterTuples(Call& call) {
  const Array x = call.tensor(0);
  return scatter(x, tupleCoordinates(x, call.tensor(1), 0), call.tensor(2), combinerOf(call));
}

Datum tensorScatter(Call& call) {
  const Array cache = call.tensor(0);
  const Array update = call.tensor(1);
  const size_t axis = axisOf(call, cache);
  Array places = alongAxis(Array::iota(update.size(static_cast<int64_t>(axis))), axis, cache.rank());
  if (call.has("write_indices")) places = places + alongAxis(call.tensor("write_indices"), 0, cache.rank());
  if (choose<bool>(call, "mode", {{"linear", false}, {"circular", true}}))
    places = map(kFloorRemainder, places, Array::ofInteger(cache.dims[axis]));
  return scatter(cache, replacedAlong(cache, axis, broadcastTo(places, update.dims)), update, kReplace);
}

Datum compress(Call& call) {
  const Array x = call.has("axis") ? call.tensor(0) : reshape(call.tensor(0), {-1});
  requireRank(call.tensor(1), 1);
  return take(x, axisOf(call, x), squeeze(nonzero(call.tensor(1)), {1}));
}

Datum oneHot(Call& call) {
  const Array indices = castTo(call.tensor("indices"), DType::I64);
  const Array depth = reshape(castTo(call.tensor("depth"), DType::I64), {});
  const Array values = call.tensor("values");
  requireDims(values, {2});
  const size_t axis = axisIn(call.integer("axis"), indices.rank() + 1);
  const Array classes = where(compare(indices, Relation::Less, 0), indices + depth, indices);
  const Array isHot = compare(unsqueeze(classes, axis), Relation::Equal,
                              alongAxis(Array::iota(depth.integer()), axis, indices.rank() + 1));
  return where(isHot, select(values, 0, 1), select(values, 0, 0));
}

Datum reverseSequence(Call& call) {
  const Array x = call.tensor(0);
  const size_t timeAxis = axisIn(call.integer("time_axis"), x.rank());
  const Array times = alongAxis(Array::iota(x.dims[timeAxis]), timeAxis, x.rank());
  const Array lengths = alongAxis(call.tensor(1), axisIn(call.integer("batch_axis"), x.rank()), x.rank());
  const Array sources = where(compare(times, Relation::Less, lengths), lengths - times - 1, times);
  return takeAlong(x, timeAxis, broadcastTo(sources, x.dims));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kIndexing[] = {
    {"Gather", gatherSlices},
    {"GatherElements", gatherElements},
    {"GatherND", gatherTuples},
    {"Scatter ScatterElements", scatterElements},
    {"ScatterND", scatterTuples},
    {"TensorScatter", tensorScatter},
    {"Compress", compress},
    {"NonZero", [](Call& call) -> Datum { return swapAxes(nonzero(call.tensor(0)), 0, 1); }},
    {"OneHot", oneHot},
    {"ReverseSequence", reverseSequence},
};

}  // namespace

KernelRows indexingKernels() { return kIndexing; }

}  // namespace graphmatch::compute::onnx
