#include "compute/recipe_storage.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/failure.h"
#include "compute/assembly.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/tensors.h"

namespace graphmatch::compute {
namespace {

// Each recipe of a chain holds a few vectors of the slice's length while it asks the next.
constexpr int64_t kCellsInAllSlices = int64_t{1} << 22;
constexpr int64_t kVectorsPerRecipe = 2;

// A mapped weight is read a region at a time, which then leaves resident memory again.
constexpr int kRegionBits = 21;

/// For each of `offsets`, its index; ordered by region.
std::vector<uint32_t> orderByRegion(std::span<const Cell> offsets, int64_t end) {
  std::vector<uint32_t> starts((end >> kRegionBits) + 2);
  for (const Cell& offset : offsets) ++starts[(offset.integer >> kRegionBits) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint32_t> order(offsets.size());
  for (uint32_t i = 0; i < offsets.size(); ++i) order[starts[offsets[i].integer >> kRegionBits]++] = i;
  return order;
}

bool fitsInteger(double number, DType dtype) {
  const double whole = std::trunc(number);
  return whole >= lowestOf(dtype) && whole <= highestOf(dtype);
}

}  // namespace

int64_t sliceLengthAt(int depth) { return kCellsInAllSlices / (kVectorsPerRecipe * (depth + 2)); }

void forEachSlice(int64_t count, int64_t length, const std::function<void(const Array& positions)>& visit) {
  for (int64_t start = 0; start < count; start += length) {
    const Array positions = Array::iota(std::min(length, count - start));
    forEachCell(positions, [&](Cell& position) { position.integer += start; });
    visit(positions);
  }
}

Array offsetsIn(const Array& view, const Array& positions) {
  if (view.offset == 0 && view.isRowMajor()) return positions;
  Array offsets = Array::zeros(DType::I64, positions.dims);
  const size_t last = view.rank() - 1;
  // Neighbours in a row are a stride apart, which saves most of the divisions.
  int64_t rowStart = 0;
  int64_t rowEnd = 0;
  int64_t rowOffset = view.offset;
  forEachCell(offsets, positions, [&](Cell& offset, const Cell& position) {
    if (view.rank() > 0 && (position.integer < rowStart || position.integer >= rowEnd)) {
      int64_t row = position.integer / view.dims[last];
      rowStart = row * view.dims[last];
      rowEnd = rowStart + view.dims[last];
      rowOffset = view.offset;
      for (size_t axis = last; axis-- > 0; row /= view.dims[axis])
        rowOffset += row % view.dims[axis] * view.strides[axis];
    }
    offset.integer = rowOffset + (view.rank() > 0 ? (position.integer - rowStart) * view.strides[last] : 0);
  });
  return offsets;
}

Array fitted(const Array& numbers, DType dtype) {
  if (isInteger(dtype) && numbers.isReal()) {
    const double lowest = lowestOf(dtype);
    const double highest = highestOf(dtype);
    forEachCell(numbers, [&](const Cell& cell) {
      const bool isWellInside = cell.real >= lowest && cell.real <= highest;
      if (!isWellInside && !fitsInteger(cell.real, dtype)) fail(cell.real, " does not fit ", nameOf(dtype));
    });
  }
  Array rounded = castTo(numbers, dtype);
  if (rounded.isReal()) {
    forEachCell(wide(numbers), rounded, [&](const Cell& exact, const Cell& cell) {
      if (std::isfinite(exact.real) && !std::isfinite(cell.real)) fail(exact.real, " does not fit ", nameOf(dtype));
    });
  } else if (!numbers.isReal() && dtype != DType::Bool) {
    forEachCell(numbers, rounded, [&](const Cell& exact, const Cell& cell) {
      const bool fits = exact.integer == cell.integer && (dtype != DType::U64 || exact.integer >= 0);
      if (!fits) fail(exact.integer, " does not fit ", nameOf(dtype));
    });
  }
  return rounded;
}

Array ElementReader::read(const Tensor& tensor, const Array& positions) {
  const Array offsets = offsetsIn(layoutOf(tensor), positions);
  const Recipe* recipe = Recipe::of(tensor);
  return recipe ? recipe->at(offsets, *this) : load(tensor, offsets);
}

Array ElementReader::load(const Tensor& tensor, const Array& offsets) {
  Array numbers = Array::zeros(isFloating(tensor.dtype) ? DType::F64 : DType::I64, offsets.dims);
  if (numbers.count() == 0) return numbers;
  const Storage& storage = *tensor.storage;
  if (!opened_.contains(&storage)) opened_[&storage] = orFail(storage.read(storage.size()));
  const Bytes& bytes = opened_[&storage];
  const std::span<const Cell> places(offsets.data(), offsets.count());
  const int64_t end = std::ssize(bytes) * 8 / bitsOf(tensor.dtype);
  Cell* cells = numbers.data();
  int64_t region = -1;
  for (const uint32_t i : orderByRegion(places, end)) {
    const int64_t previous = std::exchange(region, places[i].integer >> kRegionBits);
    if (previous >= 0 && previous != region) bytes.releasePages();
    cells[i] = loadCell(tensor.dtype, bytes.data(), places[i].integer);
    if (tensor.dtype == DType::U64 && cells[i].integer < 0) fail("a u64 is too large to compute with exactly");
  }
  bytes.releasePages();
  return numbers;
}

Recipe::Recipe(const Tensor& form, int steps, int depth, Formula formula)
    : dtype_(form.dtype), count_(form.elementCount()), steps_(steps), depth_(depth), formula_(std::move(formula)) {}

const Recipe* Recipe::of(const Tensor& tensor) { return dynamic_cast<const Recipe*>(tensor.storage.get()); }

uint64_t Recipe::size() const { return count_ * (bitsOf(dtype_) / 8); }

absl::Status Recipe::writeElements(int64_t count, Output& out) const {
  return guarded([&] {
    ElementReader reader;
    forEachSlice(count, sliceLengthAt(depth_), [&](const Array& positions) {
      out.write(bytesOf(fitted(at(positions, reader), dtype_)));
      orFail(out.flush());
    });
    return absl::OkStatus();
  });
}

absl::Status Recipe::writeTo(Output& out) const { return writeElements(count_, out); }

absl::StatusOr<Bytes> Recipe::read(uint64_t count) const {
  StringOutput out;
  GM_RETURN_IF_ERROR(writeElements(divideUp(static_cast<int64_t>(count), bitsOf(dtype_) / 8), out));
  return Bytes(out.take());
}

}  // namespace graphmatch::compute
