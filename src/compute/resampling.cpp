#include "compute/resampling.h"

#include <algorithm>
#include <cmath>

#include "compute/assembly.h"
#include "compute/budget.h"
#include "compute/elementwise.h"
#include "compute/product.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"
#include "compute/window.h"

namespace graphmatch::compute {
namespace {

/// Keys' kernel.
double cubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

void normalise(Shares& shares) {
  double total = 0;
  for (const Share& share : shares) total += share.weight;
  for (Share& share : shares) share.weight /= total;
}

/// One axis of an image under a grid.
struct GridAxis {
  int64_t size;
  Border border;
  bool alignsCorners;

  /// The position that stands for one that may lie outside.
  double bounded(double position) const {
    if (border == Border::Zeros) return position;
    const auto last = static_cast<double>(size - 1);
    const double margin = alignsCorners ? 0 : 0.5;
    const double length = last + 2 * margin;
    if (border == Border::Reflection && length > 0)
      position = length - std::abs(length - std::fmod(std::abs(position + margin), 2 * length)) - margin;
    return std::clamp(position, 0.0, std::max(last, 0.0));
  }

  Shares sharesAt(double coordinate, const Interpolation& interpolation) const {
    const auto count = static_cast<double>(size);
    const double position = alignsCorners ? (coordinate + 1) / 2 * (count - 1) : ((coordinate + 1) * count - 1) / 2;
    const bool isCubic = interpolation.kind == Interpolation::Kind::Cubic;
    Shares shares = interpolation.around(isCubic ? position : bounded(position));
    for (Share& share : shares) share.index = std::llround(bounded(static_cast<double>(share.index)));
    std::erase_if(shares, [&](const Share& share) { return share.index < 0 || share.index >= size; });
    return shares;
  }
};

/// The shares of row-major positions, once an innermost axis of `size` is added.
Shares crossed(const Shares& outer, const Shares& inner, int64_t size) {
  Budget::spendElements(static_cast<double>(outer.size() * inner.size()));
  const Reservation room(outer.size() * inner.size() * sizeof(Share));
  Shares shares;
  for (const Share& a : outer) {
    for (const Share& b : inner) shares.push_back({a.index * size + b.index, a.weight * b.weight});
  }
  return shares;
}

/// Adds to `target` the weighted sum of positions of the first axis of `source`.
void addShares(const Array& target, const Array& source, const Shares& shares) {
  for (const Share& share : shares) {
    forEachCell(target, select(source, 0, share.index),
                [&](Cell& out, const Cell& in) { out.real += share.weight * in.real; });
  }
  Budget::spendSteps(static_cast<double>(shares.size() + 1) * kStepsPerCall / 10);
}

}  // namespace

Shares Interpolation::around(double position) const {
  if (kind == Kind::Nearest) return {{sizeFromReal(std::nearbyint(position)), 1}};
  const double radius = (kind == Kind::Cubic ? 2 : 1) * width;
  const int64_t first = sizeFromReal(std::ceil(position - radius));
  const int64_t last = sizeFromReal(std::floor(position + radius));
  const Reservation room((last - first + 1) * sizeof(Share));
  Shares shares;
  for (int64_t index = first; index <= last; ++index) {
    const double distance = std::abs(static_cast<double>(index) - position) / width;
    const double weight = kind == Kind::Cubic ? cubicWeight(distance, cubicCoefficient) : std::max(1 - distance, 0.0);
    if (weight != 0) shares.push_back({index, weight});
  }
  return shares;
}

Shares Interpolation::within(double position, int64_t size) const {
  Shares shares = around(position);
  if (dropsOutside) std::erase_if(shares, [&](const Share& share) { return share.index < 0 || share.index >= size; });
  for (Share& share : shares) share.index = std::max<int64_t>(std::min(share.index, size - 1), 0);
  normalise(shares);
  return shares;
}

Array resample(const Array& x, size_t axis, int64_t count, absl::FunctionRef<Shares(int64_t)> sharesOf) {
  const Array source = packed(moveAxis(wide(x), static_cast<int64_t>(axis), 0));
  Dims dims = source.dims;
  dims[0] = count;
  const Array result = Array::zeros(DType::F64, dims);
  for (int64_t i = 0; i < count; ++i) addShares(select(result, 0, i), source, sharesOf(i));
  return moveAxis(result, 0, static_cast<int64_t>(axis));
}

Array sampleGrid(const Array& x, const Array& grid, Interpolation::Kind kind, Border border, bool alignsCorners) {
  const Dims sizes = spatialDims(x);
  requireRank(grid, x.rank());
  const Dims pointDims = dimsBetween(grid.dims, 1, grid.rank() - 1);
  requireDims(grid, joinDims(joinDims({x.dims[0]}, pointDims), {std::ssize(sizes)}));
  const int64_t points = countOf(pointDims);
  const Array coordinates = packed(flip(wide(grid), {grid.rank() - 1}));
  const Cell* next = coordinates.data();
  const Array result = Array::zeros(DType::F64, {x.dims[0], points, x.dims[1]});
  for (int64_t item = 0; item < x.dims[0]; ++item) {
    const Array pixels = swapAxes(flatten(select(wide(x), 0, item), 1, x.rank() - 1), 0, 1);
    const Array samples = select(result, 0, item);
    for (int64_t point = 0; point < points; ++point) {
      Shares shares = {{0, 1}};
      for (const int64_t size : sizes)
        shares = crossed(shares, GridAxis{size, border, alignsCorners}.sharesAt((next++)->real, {kind}), size);
      addShares(select(samples, 0, point), pixels, shares);
    }
  }
  return unflatten(swapAxes(result, 1, 2), 2, pointDims);
}

Array affineGrid(const Array& matrices, const Dims& dims, bool alignsCorners) {
  const Dims sizes = dimsBetween(dims, 2, dims.size());
  requireDims(matrices, {dims[0], std::ssize(sizes), std::ssize(sizes) + 1});
  Arrays coordinates;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    const auto count = static_cast<double>(sizes[axis]);
    const double step = count > 1 ? 2 / (alignsCorners ? count - 1 : count) : 0;
    const Array line = progression(Array::ofReal(-step * (count - 1) / 2), Array::ofReal(step), sizes[axis]);
    coordinates.push_back(broadcastTo(alongAxis(line, axis, sizes.size()), sizes));
  }
  coordinates.push_back(broadcastTo(Array::ofReal(1), sizes));
  const Array points = flatten(stack(coordinates, -1), 0, sizes.size());
  return unflatten(matmul(points, swapAxes(wide(matrices), 1, 2)), 1, sizes);
}

}  // namespace graphmatch::compute
