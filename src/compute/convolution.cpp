#include <algorithm>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/functions.h"
#include "compute/product.h"
#include "compute/rows.h"
#include "compute/views.h"
#include "compute/window.h"

namespace graphmatch::compute {
namespace {

// Columns are made a part at a time, since all of them take many times the memory of the image.
constexpr int64_t kMostColumnCells = int64_t{1} << 21;

/// Visits each cell of `columns`, `[N, C, elements, places]`, whose tap lies within `image`, with the cell there.
template <typename Visit>
void forEachTap(const Array& columns, const Array& image, const Taps& taps, Visit visit) {
  if (image.count() == 0) return;
  const Array firstPixels = withTrailingAxes(select(flatten(image, 2, image.rank()), 2, 0), 4);
  forEachCell(columns, broadcastTo(firstPixels, columns.dims), broadcastTo(taps.positions, columns.dims),
              [&](Cell& column, Cell& firstPixel, const Cell& tap) {
                if (tap.integer >= 0) visit(column, (&firstPixel)[tap.integer]);
              });
}

/// `x` with its axis `axis` as `[groups, size / groups]`.
Array inGroups(const Array& x, size_t axis, int64_t groups) {
  const int64_t size = x.size(static_cast<int64_t>(axis));
  if (groups < 1 || size % groups != 0) fail(counted(size, "channel"), " do not make ", groups, " groups");
  return unflatten(x, axis, {groups, size / groups});
}

/// `[groups, M / groups, C / groups * elements]`.
Array weightMatrices(const Array& weight, int64_t groups) {
  return inGroups(flatten(weight, 1, weight.rank()), 0, groups);
}

/// `[N, groups, C / groups * elements, places]`.
Array columnMatrices(const Array& x, const Taps& taps, int64_t groups) {
  return flatten(inGroups(unfold(x, taps), 1, groups), 2, 4);
}

void requireWeightFits(const Array& x, const Array& weight, const Window& window, int64_t channels) {
  requireSameDtype(x, weight);
  Dims kernel;
  for (const WindowAxis& axis : window) kernel.push_back(axis.kernel);
  if (spatialDims(weight) != kernel || x.size(1) != channels)
    fail("cannot convolve ", x.spell(), " with ", weight.spell());
}

}  // namespace

Array unfold(const Array& x, const Taps& taps) {
  requireDims(x, joinDims(dimsBetween(x.dims, 0, 2), taps.sizes));
  Array columns = Array::zeros(x.dtype, joinDims({x.dims[0], x.dims[1]}, taps.positions.dims));
  forEachTap(columns, packed(x), taps, [](Cell& column, const Cell& pixel) { column = pixel; });
  return columns;
}

Array fold(const Array& columns, const Taps& taps) {
  const Dims leading = dimsBetween(columns.dims, 0, 2);
  requireDims(columns, joinDims(leading, taps.positions.dims));
  Array image = Array::zeros(accumulable(columns).dtype, joinDims(leading, taps.sizes));
  const Binary::OnCells add = kAdd.onCellsOf(image.dtype);
  forEachTap(columns, image, taps, [&](const Cell& column, Cell& pixel) { pixel = add(kAdd, pixel, column); });
  return image;
}

Array convolve(const Array& x, const Array& weight, const Window& window, int64_t groups) {
  requireWeightFits(x, weight, window, multiplySizes(weight.size(1), groups));
  // All products are paid for first, so that too large a convolution is refused before any part of it is computed.
  const double stepsPerPlace = static_cast<double>(x.dims[0]) * static_cast<double>(weight.count());
  Dims placesAlongAxes;
  for (const WindowAxis& axis : window) placesAlongAxes.push_back(axis.places);
  const int64_t places = countOf(placesAlongAxes);
  Budget::spendSteps(stepsPerPlace * static_cast<double>(places));

  const Taps taps = tapsOf(window);
  const Array image = packed(x);
  const Array weights = packed(weightMatrices(weight, groups));
  const Array result = Array::zeros(accumulable(x).dtype, {x.dims[0], weight.dims[0], places});
  const int64_t cellsPerPlace = std::max<int64_t>(countOf({{x.dims[0], x.dims[1], taps.positions.dims[0]}}), 1);
  const int64_t step = std::max<int64_t>(kMostColumnCells / cellsPerPlace, 1);
  for (int64_t start = 0; start < places; start += step) {
    const Stretch part{start, std::min(step, places - start)};
    const Taps partOfTaps{slice(taps.positions, 1, part), taps.sizes};
    const Array columns = columnMatrices(image, partOfTaps, groups);
    Budget::spendSteps(-stepsPerPlace * static_cast<double>(part.count));  // `matmul` charges this share itself.
    assign(slice(result, 2, part), flatten(matmul(weights, columns), 1, 3));
  }
  return unflatten(result, 2, taps.places);
}

Array convolveTransposed(const Array& x, const Array& weight, const Window& window, int64_t groups) {
  requireWeightFits(x, weight, window, weight.size(0));
  const Taps taps = tapsOf(window);
  const Array columns =
      matmul(swapAxes(weightMatrices(weight, groups), 1, 2), inGroups(flatten(x, 2, x.rank()), 1, groups));
  return fold(reshape(columns, joinDims({x.dims[0], groups * weight.dims[1]}, taps.positions.dims)), taps);
}

Array weightGradient(const Array& x, const Array& gradient, const Window& window, int64_t groups) {
  const Taps taps = tapsOf(window);
  // The batch joins the places, over which the product sums.
  const auto overAllPlaces = [](const Array& matrices) { return flatten(moveAxis(matrices, 0, 2), 2, 4); };
  const Array rows = overAllPlaces(inGroups(flatten(gradient, 2, gradient.rank()), 1, groups));
  const Array products = matmul(rows, swapAxes(overAllPlaces(columnMatrices(x, taps, groups)), 1, 2));
  return reshape(products, {gradient.dims[1], x.dims[1] / groups, taps.positions.dims[0]});
}

}  // namespace graphmatch::compute
