#include "compute/assembly.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/indexing.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

int64_t floorModulo(int64_t number, int64_t period) { return (number % period + period) % period; }

/// The position among `size` that stands for `index`, which may lie outside.
int64_t paddedIndex(int64_t index, int64_t size, Padding padding) {
  if (size == 0) fail("an empty axis can only be padded with a constant");
  if (padding == Padding::Wrap) return floorModulo(index, size);
  if (padding == Padding::Edge || size == 1) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t folded = floorModulo(index, 2 * (size - 1));
  return folded < size ? folded : 2 * (size - 1) - folded;
}

Array padWithConstant(const Array& x, const Dims& before, const Dims& dims, const Array& fill) {
  Array result = filled(castTo(fill, x.dtype), dims);
  Array source = x;
  Array target = result;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t first = std::clamp<int64_t>(before[axis], 0, dims[axis]);
    const int64_t end = std::clamp<int64_t>(addSizes(before[axis], x.dims[axis]), 0, dims[axis]);
    if (first == end) return result;
    source = slice(source, axis, {first - before[axis], end - first});
    target = slice(target, axis, {first, end - first});
  }
  assign(target, source);
  return result;
}

/// How many steps lead from `start` to `end` or past it, exactly.
int64_t integerSteps(int64_t start, int64_t end, int64_t step) {
  if (step > 0 ? end <= start : end >= start) return 0;
  const uint64_t distance = static_cast<uint64_t>(std::max(start, end)) - std::min(start, end);
  const uint64_t stride = step > 0 ? step : 0 - static_cast<uint64_t>(step);
  return static_cast<int64_t>(std::min<uint64_t>((distance - 1) / stride + 1, INT64_MAX));
}

void requireBlock(int64_t size, int64_t block) {
  if (block <= 0 || size % block != 0) fail("a size of ", size, " cannot be cut into blocks of ", block);
}

}  // namespace

Array filled(const Array& value, const Dims& dims) { return copyOf(broadcastTo(reshape(value, {}), dims)); }

Array progression(const Array& start, const Array& step, int64_t count) {
  return castTo(Array::iota(count), start.dtype) * reshape(step, {}) + reshape(start, {});
}

Array range(const Array& start, const Array& end, const Array& step) {
  if (step.real() == 0) fail("a range cannot have a step of 0");
  if (!start.isReal() && !end.isReal() && !step.isReal()) {
    const int64_t count = integerSteps(start.integer(), end.integer(), step.integer());
    return progression(castTo(start, DType::I64), castTo(step, DType::I64), count);
  }
  const int64_t count = sizeFromReal(std::ceil((end.real() - start.real()) / step.real()));
  return progression(wide(start), wide(step), std::max<int64_t>(count, 0));
}

Array diagonalNumbers(int64_t rows, int64_t columns) { return Array::iota(columns) - unsqueeze(Array::iota(rows), 1); }

Array triangle(const Array& x, bool keepsUpper, int64_t shift) {
  const Array numbers = diagonalNumbers(x.size(-2), x.size(-1));
  return fillWhere(x, compare(numbers, keepsUpper ? Relation::Less : Relation::Greater, Array::ofInteger(shift)), 0);
}

Dims joinedDims(const Arrays& parts, size_t axis) {
  Dims dims = parts[0].dims;
  int64_t total = 0;
  for (const Array& part : parts) {
    if (part.rank() == dims.size()) dims[axis] = part.dims[axis];
    if (part.dims != dims || part.dtype != parts[0].dtype)
      fail("cannot concatenate ", parts[0].spell(), " and ", part.spell());
    total = addSizes(total, part.dims[axis]);
  }
  dims[axis] = total;
  return dims;
}

Array concat(const Arrays& parts, int64_t axis) {
  if (parts.empty()) fail("there is nothing to concatenate");
  const size_t along = axisIn(axis, parts[0].rank());
  Array result = Array::zeros(parts[0].dtype, joinedDims(parts, along));
  int64_t start = 0;
  for (const Array& part : parts) {
    assign(slice(result, along, {start, part.dims[along]}), part);
    start += part.dims[along];
  }
  return result;
}

Array stack(const Arrays& parts, int64_t axis) {
  Arrays raised;
  for (const Array& part : parts) raised.push_back(unsqueeze(part, axisIn(axis, part.rank() + 1)));
  return concat(raised, axis);
}

Array tile(const Array& x, const Dims& times) {
  requireRank(x, times.size());
  Array result = x;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const Array raised = unsqueeze(result, axis);
    Dims dims = raised.dims;
    dims[axis] = times[axis];
    result = flatten(broadcastTo(raised, dims), axis, axis + 2);
  }
  return copyOf(result);
}

Array pad(const Array& x, const Dims& before, const Dims& after, Padding padding, const Array& fill) {
  requireRank(x, before.size());
  requireRank(x, after.size());
  Dims dims = x.dims;
  for (size_t axis = 0; axis < x.rank(); ++axis) dims[axis] = addSizes(addSizes(dims[axis], before[axis]), after[axis]);
  if (padding == Padding::Constant) return padWithConstant(x, before, dims, fill);
  Array result = x;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (before[axis] == 0 && after[axis] == 0) continue;
    const Array indices = Array::iota(dims[axis]);
    forEachCell(indices,
                [&](Cell& index) { index.integer = paddedIndex(index.integer - before[axis], x.dims[axis], padding); });
    result = take(result, axis, indices);
  }
  return result;
}

Array depthToSpace(const Array& x, int64_t block, bool channelsFirst) {
  requireRank(x, 4);
  requireBlock(x.dims[1], block);
  requireBlock(x.dims[1] / block, block);
  const int64_t channels = x.dims[1] / block / block;
  const Array blocks = channelsFirst ? unflatten(x, 1, {channels, block, block})
                                     : moveAxis(unflatten(x, 1, {block, block, channels}), 3, 1);
  return flatten(flatten(permute(blocks, {0, 1, 4, 2, 5, 3}), 4, 6), 2, 4);
}

Array spaceToDepth(const Array& x, int64_t block, bool channelsFirst) {
  requireRank(x, 4);
  requireBlock(x.dims[2], block);
  requireBlock(x.dims[3], block);
  const Array cut = reshape(x, {x.dims[0], x.dims[1], x.dims[2] / block, block, x.dims[3] / block, block});
  return flatten(permute(cut, channelsFirst ? Axes{0, 1, 3, 5, 2, 4} : Axes{0, 3, 5, 1, 2, 4}), 1, 4);
}

}  // namespace graphmatch::compute
