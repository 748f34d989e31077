#include <cmath>

#include "compute/budget.h"
#include "compute/functions.h"
#include "compute/reduction.h"
#include "compute/rounding.h"
#include "compute/views.h"
#include "compute/window.h"

namespace graphmatch::compute {
namespace {

Dims pooledDims(const Array& x, const Taps& taps) {
  const Dims leading = dimsBetween(x.dims, 0, 2);
  requireDims(x, joinDims(leading, taps.sizes));
  return joinDims(leading, taps.places);
}

/// Calls `visit` with the row-major index of each result, and each position and cell that its window reads, in order.
template <typename Visit>
void forEachPooled(const Array& x, const Taps& taps, Visit visit) {
  const Array image = packed(x);
  const int64_t planes = x.dims[0] * x.dims[1];
  const int64_t planeSize = countOf(taps.sizes);
  const int64_t elements = taps.positions.dims[0];
  const int64_t places = taps.positions.dims[1];
  const Cell* positions = taps.positions.data();
  Budget::spendElements(static_cast<double>(planes) * static_cast<double>(taps.positions.count()));
  for (int64_t plane = 0; plane < planes; ++plane) {
    const Cell* pixels = image.data() + plane * planeSize;
    for (int64_t element = 0; element < elements; ++element) {
      for (int64_t place = 0; place < places; ++place) {
        const int64_t position = positions[element * places + place].integer;
        if (position >= 0) visit(plane * places + place, position, pixels[position]);
      }
    }
  }
}

}  // namespace

Maxima maxPool(const Array& x, const Taps& taps) {
  const Dims dims = pooledDims(x, taps);
  const bool isReal = x.isReal();
  Maxima maxima{copyOf(broadcastTo(scalarOf(isReal ? -kInfinity : lowestOf(x.dtype), x.dtype), dims)),
                copyOf(broadcastTo(Array::ofInteger(Taps::kPadding), dims))};
  Cell* values = maxima.values.data();
  Cell* positions = maxima.positions.data();
  forEachPooled(x, taps, [&](int64_t index, int64_t position, const Cell& pixel) {
    const Cell& best = values[index];
    const bool isHigher = isReal ? pixel.real > best.real || std::isnan(pixel.real) : pixel.integer > best.integer;
    if (!isHigher && positions[index].integer != Taps::kPadding) return;
    values[index] = pixel;
    positions[index].integer = position;
  });
  return maxima;
}

Array sumPool(const Array& x, const Taps& taps) {
  Array sums = Array::zeros(DType::F64, pooledDims(x, taps));
  Cell* totals = sums.data();
  forEachPooled(wide(x), taps,
                [&](int64_t index, int64_t /*position*/, const Cell& pixel) { totals[index].real += pixel.real; });
  return sums;
}

Array countTaps(const Taps& taps, bool withPadding) {
  const Array counts = compare(taps.positions, Relation::GreaterOrEqual, withPadding ? Taps::kPadding : 0);
  return reshape(sum(wide(counts), {0}), taps.places);
}

}  // namespace graphmatch::compute
