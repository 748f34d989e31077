#include "compute/kernels.h"
#include "frameworks/caffe/dialect/geometry.h"
#include "frameworks/caffe/dialect/kernels/table.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::compute::caffe {
namespace {

namespace geometry = graphmatch::caffe;

template <Dims (*DimsOf)(geometry::Numbers, const Dims&)>
Datum viewed(Call& call) {
  const Array x = call.tensor(0);
  return reshape(x, DimsOf(numbersOf(call), x.dims));
}

Datum sharedWithEachTop(Call& call) { return Datum::several(Data(call.node().results().size(), call.tensor(0))); }

Datum silenced(Call& call) {
  call.ignore("inputs");
  return Datum::several({});
}

Datum concatenated(Call& call) {
  const Arrays parts = call.tensors("inputs");
  if (parts.empty()) fail("it needs an operand");
  const size_t axis = geometry::axisOf(numbersOf(call), parts[0].rank(), "concat_dim");
  return parts.size() == 1 ? parts[0] : concat(parts, static_cast<int64_t>(axis));
}

Datum cutIntoSlices(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = geometry::axisOf(numbersOf(call), x.rank(), "slice_dim");
  const Dims sizes = geometry::sliceSizes(numbersOf(call), x.dims[axis], call.node().results().size());
  return Datum::several(dataOf(splitBySizes(x, axis, sizes)));
}

Datum cropped(Call& call) {
  Array x = call.tensor("input");
  const std::vector<Stretch> stretches = geometry::cropStretches(numbersOf(call), x.dims, call.tensor(1).dims);
  for (size_t axis = 0; axis < stretches.size(); ++axis) x = slice(x, axis, stretches[axis]);
  return x;
}

Datum tiledAlongAxis(Call& call) {
  const Array x = call.tensor(0);
  Dims times(x.rank(), 1);
  times[geometry::axisOf(numbersOf(call), x.rank())] = call.integer("tiles");
  return tile(x, times);
}

/// Of equal elements, the later comes first.
Datum largest(Call& call) {
  const Array input = wide(call.tensor(0));
  const bool hasAxis = call.has("axis");
  if (!hasAxis) requireRank(input, 2, limits::kRank);
  const Array x = hasAxis ? input : flatten(input, 1, input.rank());
  const size_t axis = hasAxis ? geometry::axisOf(numbersOf(call), x.rank()) : 1;
  const int64_t count = call.integer("top_k");
  if (count < 1 || count > x.dims[axis]) fail("the top_k must be between 1 and ", x.dims[axis]);
  const Array positions = slice(flip(argsort(x, axis, false), {axis}), axis, {0, count});
  const bool wantsValues = call.flag("out_max_val");
  if (hasAxis) return wantsValues ? takeAlong(x, axis, positions) : positions;
  Arrays rows = {wide(positions)};
  if (wantsValues) rows.push_back(takeAlong(x, axis, positions));
  return withTrailingAxes(stack(rows, 1), std::max<size_t>(input.rank(), 3));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kMoveKernels[] = {
    {"Reshape", viewed<geometry::reshapedDims>},
    {"Flatten", viewed<geometry::flattenedDims>},
    {"Split", sharedWithEachTop},
    {"Silence", silenced},
    {"Concat", concatenated},
    {"Slice", cutIntoSlices},
    {"Crop", cropped},
    {"Tile", tiledAlongAxis},
    {"ArgMax", largest},
};

}  // namespace

KernelRows moveKernels() { return kMoveKernels; }

}  // namespace graphmatch::compute::caffe
