#include "compute/window.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/rows.h"
#include "compute/views.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::compute {
namespace {

int64_t itemFor(const Dims& list, size_t axis, size_t rank, int64_t defaultValue) {
  if (list.empty()) return defaultValue;
  if (list.size() != 1 && list.size() != rank) fail(spellDims(list), " does not fit ", counted(rank, "axis", "axes"));
  return addSizes(list[list.size() == 1 ? 0 : axis], 0);
}

using PositionOf = absl::FunctionRef<int64_t(int64_t element, int64_t place)>;

/// Adds an innermost axis of `size` to `taps`.
void addAxis(Taps& taps, int64_t size, int64_t elements, int64_t places, PositionOf positionOf) {
  const Array own = Array::zeros(DType::I64, {elements, 1, places});
  for (int64_t i = 0; i < own.count(); ++i) own.data()[i].integer = positionOf(i / places, i % places);
  const Array outer = unsqueeze(unsqueeze(taps.positions, 2), 1);
  const Array both = Array::zeros(DType::I64, {outer.dims[0], elements, outer.dims[2], places});
  forEachCell(both, broadcastTo(outer, both.dims), broadcastTo(own, both.dims),
              [&](Cell& out, const Cell& a, const Cell& b) {
                const int64_t lower = std::min(a.integer, b.integer);
                out.integer = lower < 0 ? lower : a.integer * size + b.integer;
              });
  taps.positions = flatten(flatten(both, 2, 4), 0, 2);
  taps.places.push_back(places);
}

Taps startTaps(Dims sizes) {
  countOf(sizes);
  return {.positions = Array::zeros(DType::I64, {1, 1}), .sizes = std::move(sizes)};
}

}  // namespace

int64_t WindowAxis::span() const { return multiplySizes(kernel - 1, dilation) + 1; }

void WindowAxis::padToCover() {
  const int64_t reach = multiplySizes(divideUp(size, stride) - 1, stride) + span();
  const int64_t padding = std::max<int64_t>(reach - size, 0);
  padBefore = padding / 2;
  padAfter = padding - padBefore;
}

void WindowAxis::countPlaces(bool roundsUp) {
  const int64_t room = size + padBefore + padAfter - span() + (roundsUp ? stride - 1 : 0);
  if (room < 0) fail("a window of ", span(), " does not fit a padded size of ", size + padBefore + padAfter);
  places = room / stride + 1;
  if (roundsUp && (places - 1) * stride >= size + padBefore) --places;
}

Window windowOver(const Dims& sizes, const Dims& kernel, const Dims& strides, const Dims& dilations,
                  const Dims& padsBefore, const Dims& padsAfter) {
  const size_t rank = sizes.size();
  Window window;
  for (size_t i = 0; i < rank; ++i) {
    const WindowAxis axis{.size = addSizes(sizes[i], 0),
                          .kernel = itemFor(kernel, i, rank, 0),
                          .stride = itemFor(strides, i, rank, 1),
                          .dilation = itemFor(dilations, i, rank, 1),
                          .padBefore = itemFor(padsBefore, i, rank, 0),
                          .padAfter = itemFor(padsAfter, i, rank, 0)};
    if (std::min({axis.kernel, axis.stride, axis.dilation}) < 1)
      fail("a kernel, a stride and a dilation must be positive");
    if (std::min(axis.padBefore, axis.padAfter) < 0) fail("the padding of a window cannot be negative");
    window.push_back(axis);
  }
  return window;
}

Dims spatialDims(const Array& x) {
  requireRank(x, 3, limits::kRank);
  return dimsBetween(x.dims, 2, x.rank());
}

Taps tapsOf(const Window& window) {
  Dims sizes;
  for (const WindowAxis& axis : window) sizes.push_back(axis.size);
  Taps taps = startTaps(sizes);
  for (const WindowAxis& axis : window) {
    addAxis(taps, axis.size, axis.kernel, axis.places, [&](int64_t element, int64_t place) {
      const int64_t position =
          multiplySizes(place, axis.stride) + multiplySizes(element, axis.dilation) - axis.padBefore;
      if (position >= 0 && position < axis.size) return position;
      return position < axis.size + axis.padAfter ? Taps::kPadding : Taps::kOutside;
    });
  }
  return taps;
}

Taps adaptiveTaps(const Dims& sizes, const Dims& places) {
  if (sizes.size() != places.size()) fail("cannot pool ", spellDims(sizes), " to ", spellDims(places));
  Taps taps = startTaps(sizes);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const int64_t size = sizes[axis];
    const int64_t count = places[axis];
    const int64_t widest = count <= 0 ? 0 : divideUp(size, count) + (size % count == 0 ? 0 : 1);
    addAxis(taps, size, widest, count, [&](int64_t element, int64_t place) {
      const int64_t position = multiplySizes(place, size) / count + element;
      return position < divideUp(multiplySizes(place + 1, size), count) ? position : Taps::kOutside;
    });
  }
  return taps;
}

}  // namespace graphmatch::compute
