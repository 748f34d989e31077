#include <algorithm>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

Datum constant(Call& call) {
  call.ignore("sparse_value");
  if (call.has("value")) return call.tensor("value");
  if (call.has("value_int")) return call.tensor("value_int");
  if (call.has("value_ints")) return Array::ofIntegers(call.integers("value_ints"));
  if (call.has("value_float")) return castTo(call.tensor("value_float"), DType::F32);
  if (call.has("value_floats")) return castTo(Array::ofReals(call.reals("value_floats")), DType::F32);
  const Tensor* stored = call.wants(0) ? call.node().result()->constant() : nullptr;
  if (!stored) failUnknown("this kind of constant");
  return arrayOf(*stored);
}

Datum constantOfShape(Call& call) {
  return filled(call.has("value") ? call.tensor("value") : scalarOf(0, DType::F32), call.integers(0));
}

Datum shapeOf(Call& call) {
  const Array sizes = Array::ofIntegers(call.tensor(0).dims);
  return slice(sizes, 0, stretchOf(call.integer("start", 0), call.integer("end", INT64_MAX), 1, sizes.count()));
}

Datum reshapeTo(Call& call) {
  const Array x = call.tensor(0);
  Dims dims = call.integers("shape");
  const bool copiesZeros = !call.flag("allowzero");
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 0 && copiesZeros) dims[axis] = x.size(static_cast<int64_t>(axis));
  }
  return reshape(x, dims);
}

Datum flattenAt(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = call.integer("axis") == std::ssize(x.dims) ? x.rank() : axisOf(call, x);
  return flatten(flatten(x, axis, x.rank()), 0, axis);
}

Datum squeezeAxes(Call& call) {
  const Array x = call.tensor(0);
  Axes axes = axesOf(call, x);
  if (call.integers("axes").empty()) std::erase_if(axes, [&](size_t axis) { return x.dims[axis] != 1; });
  return squeeze(x, axes);
}

Datum unsqueezeAxes(Call& call) {
  Array x = call.tensor(0);
  const Dims named = call.integers("axes");
  Axes axes = axesIn(named, x.rank() + named.size());
  std::sort(axes.begin(), axes.end());
  for (const size_t axis : axes) x = unsqueeze(x, axis);
  return x;
}

Datum transpose(Call& call) {
  const Array x = call.tensor(0);
  Axes reversed = axesBetween(0, x.rank());
  std::reverse(reversed.begin(), reversed.end());
  return permute(x, call.has("perm") ? axesIn(call.integers("perm"), x.rank()) : reversed);
}

Datum expand(Call& call) {
  const Array x = call.tensor(0);
  return broadcastTo(x, broadcastDims(x.dims, call.integers("shape")));
}

Datum sliceAxes(Call& call) {
  Array x = call.tensor(0);
  const Dims starts = call.integers("starts");
  const Dims ends = call.integers("ends");
  const Dims steps = call.has("steps") ? call.integers("steps") : Dims(starts.size(), 1);
  const Axes axes = call.has("axes") ? axesIn(call.integers("axes"), x.rank()) : axesBetween(0, starts.size());
  if (ends.size() != starts.size() || steps.size() != starts.size() || axes.size() != starts.size())
    fail("the starts, ends, axes and steps differ in number");
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t size = x.size(static_cast<int64_t>(axes[i]));
    // Unlike in Python, a start before the front is the first element in both directions.
    x = slice(x, axes[i], stretchOf(std::max(starts[i], -size), ends[i], steps[i], size));
  }
  return x;
}

Datum splitAxis(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  Dims sizes = call.integers("split");
  const int64_t count = std::ssize(call.node().results());
  const bool mayBeUneven = call.has("num_outputs");
  if (call.integer("num_outputs", count) != count || count == 0) fail("num_outputs is not the number of results");
  if (sizes.empty()) {
    sizes.assign(count, divideUp(x.dims[axis], count));
    if (mayBeUneven) sizes.back() = x.dims[axis] - (count - 1) * sizes.front();
  }
  return Datum::several(dataOf(splitBySizes(x, axis, sizes)));
}

Datum padAxes(Call& call) {
  const Array x = call.tensor(0);
  const Dims pads = call.integers(1);
  const Axes axes = axesOf(call, x);
  if (pads.size() != 2 * axes.size())
    fail("the pads ", spellDims(pads), " do not fit ", counted(axes.size(), "axis", "axes"));
  Dims before(x.rank());
  Dims after(x.rank());
  Array cropped = x;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t cutBefore = -std::min<int64_t>(addSizes(pads[i], 0), 0);
    const int64_t cutAfter = -std::min<int64_t>(addSizes(pads[axes.size() + i], 0), 0);
    cropped = slice(cropped, axes[i], {cutBefore, x.dims[axes[i]] - cutBefore - cutAfter});
    before[axes[i]] = pads[i] + cutBefore;
    after[axes[i]] = pads[axes.size() + i] + cutAfter;
  }
  const auto padding = choose<Padding>(call, "mode",
                                       {{"constant", Padding::Constant},
                                        {"reflect", Padding::Reflect},
                                        {"edge", Padding::Edge},
                                        {"wrap", Padding::Wrap}});
  return pad(cropped, before, after, padding, call.optionalTensor(2).value_or(Array::ofInteger(0)));
}

Datum centerCropPad(Call& call) {
  const Array x = call.tensor(0);
  const Dims sizes = call.integers("shape");
  const Axes axes = axesOf(call, x);
  if (sizes.size() != axes.size())
    fail("the sizes ", spellDims(sizes), " do not fit ", counted(axes.size(), "axis", "axes"));
  Dims before(x.rank());
  Dims after(x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t growth = addSizes(sizes[i], -x.dims[axes[i]]);
    before[axes[i]] = growth / 2;
    after[axes[i]] = growth - growth / 2;
  }
  return pad(x, before, after, Padding::Constant, Array::ofInteger(0));
}

Datum tileAxes(Call& call) {
  const Array x = call.tensor(0);
  if (!call.has("tiles")) return tile(x, call.integers("repeats"));
  Dims times(x.rank(), 1);
  times[axisOf(call, x)] = call.integer("tiles");
  return tile(x, times);
}

Datum eyeLike(Call& call) {
  const Array x = call.tensor(0);
  requireRank(x, 2);
  const Array isOnDiagonal = compare(diagonalNumbers(x.dims[0], x.dims[1]), Relation::Equal, call.tensor("k"));
  return castTo(isOnDiagonal, dtypeOf(call, "dtype", x.dtype));
}

Datum rangeOf(Call& call) {
  const Array start = call.tensor(0);
  return castTo(range(start, call.tensor(1), call.tensor(2)), start.dtype);
}

Datum depthToSpaceOf(Call& call) {
  const bool channelsFirst = choose<bool>(call, "mode", {{"", false}, {"DCR", false}, {"CRD", true}});
  return depthToSpace(call.tensor(0), call.integer("blocksize"), channelsFirst);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kShapes[] = {
    {"Identity", [](Call& call) { return call.datum(0); }},
    {"Constant", constant},
    {"ConstantOfShape", constantOfShape},
    {"EyeLike", eyeLike},
    {"Range", rangeOf},
    {"Shape", shapeOf},
    {"Size", [](Call& call) -> Datum { return Array::ofInteger(call.tensor(0).count()); }},
    {"Reshape", reshapeTo},
    {"Flatten", flattenAt},
    {"Squeeze", squeezeAxes},
    {"Unsqueeze", unsqueezeAxes},
    {"Transpose", transpose},
    {"Expand", expand},
    {"Slice", sliceAxes},
    {"Split", splitAxis},
    {"Concat", [](Call& call) -> Datum { return concat(call.tensors(0), call.integer("axis", 1)); }},
    {"Pad", padAxes},
    {"CenterCropPad", centerCropPad},
    {"Tile", tileAxes},
    {"Trilu", [](Call& call) -> Datum { return triangle(call.tensor(0), call.flag("upper"), call.integer("k", 0)); }},
    {"DepthToSpace", depthToSpaceOf},
    {"SpaceToDepth",
     [](Call& call) -> Datum { return spaceToDepth(call.tensor(0), call.integer("blocksize"), false); }},
};

}  // namespace

KernelRows shapeKernels() { return kShapes; }

}  // namespace graphmatch::compute::onnx
