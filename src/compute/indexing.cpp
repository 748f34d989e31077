#include "compute/indexing.h"

#include "base/failure.h"
#include "compute/reduction.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

/// How far each element at `coordinates` lies from the first one of `x`.
Array distancesOf(const Array& x, const Coordinates& coordinates) {
  if (coordinates.size() != x.rank())
    fail(counted(coordinates.size(), "index", "indices"), " cannot index ", x.spell());
  Array distances = Array::ofInteger(0);
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    requireInteger(coordinates[axis]);
    const Array along = Array::zeros(DType::I64, coordinates[axis].dims);
    forEachCell(along, coordinates[axis], [&](Cell& distance, const Cell& index) {
      distance.integer = indexIn(index.integer, x.dims[axis]) * x.strides[axis];
    });
    distances = distances + along;
  }
  return distances;
}

}  // namespace

Array gather(const Array& x, const Coordinates& coordinates) {
  Array result = distancesOf(x, coordinates);
  result.dtype = x.dtype;
  const Cell* source = x.data();
  forEachCell(result, [&](Cell& cell) { cell = source[cell.integer]; });
  return result;
}

Array scatter(const Array& x, const Coordinates& coordinates, const Array& updates, const Binary& combine) {
  requireSameDtype(x, updates);
  Array result = copyOf(x);
  const Array distances = distancesOf(result, coordinates);
  const Binary::OnCells apply = combine.onCellsOf(x.dtype);
  Cell* target = result.data();
  forEachCell(distances, broadcastTo(updates, distances.dims), [&](const Cell& distance, const Cell& update) {
    target[distance.integer] = apply(combine, target[distance.integer], update);
  });
  roundInPlace(result);
  return result;
}

Coordinates pickedAlong(const Array& x, const Axes& axes, const Arrays& indices, size_t place) {
  Dims picked;
  for (const Array& index : indices) picked = broadcastDims(picked, index.dims);
  const Axes others = otherAxes(axes, x.rank());
  if (others.size() + axes.size() != x.rank()) fail("there are too many indices for ", x.spell());
  const size_t rank = others.size() + picked.size();
  Coordinates coordinates(x.rank());
  for (size_t i = 0; i < others.size(); ++i)
    coordinates[others[i]] = alongAxis(Array::iota(x.dims[others[i]]), i < place ? i : i + picked.size(), rank);
  for (size_t i = 0; i < axes.size(); ++i)
    coordinates[axes[i]] = withTrailingAxes(broadcastTo(indices[i], picked), rank - place);
  return coordinates;
}

Coordinates replacedAlong(const Array& x, size_t axis, const Array& indices) {
  requireRank(indices, x.rank());
  Coordinates coordinates;
  for (size_t i = 0; i < x.rank(); ++i)
    coordinates.push_back(i == axis ? indices : alongAxis(Array::iota(indices.dims[i]), i, x.rank()));
  return coordinates;
}

Array take(const Array& x, size_t axis, const Array& indices) {
  return gather(x, pickedAlong(x, {axis}, {indices}, axis));
}

Array takeAlong(const Array& x, size_t axis, const Array& indices) {
  return gather(x, replacedAlong(x, axis, indices));
}

Array nonzero(const Array& x) {
  const Array flags = castTo(castTo(x, DType::Bool), DType::I64);
  const int64_t found = sum(flags, axesBetween(0, x.rank())).integer();
  Array rows = Array::zeros(DType::I64, {found, static_cast<int64_t>(x.rank())});
  const Dims strides = rowMajorStrides(x.dims);
  Cell* next = rows.data();
  int64_t position = 0;
  forEachCell(flags, [&](const Cell& flag) {
    if (flag.integer != 0) {
      for (size_t axis = 0; axis < x.rank(); ++axis) next[axis].integer = position / strides[axis] % x.dims[axis];
      next += x.rank();
    }
    ++position;
  });
  return rows;
}

void requireNotNegative(const Array& indices) {
  requireInteger(indices);
  forEachCell(indices, [](const Cell& index) {
    if (index.integer < 0) fail("the index ", index.integer, " is out of range");
  });
}

}  // namespace graphmatch::compute
