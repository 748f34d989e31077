#include "compute/dims.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/failure.h"
#include "dialect/broadcast.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::compute {
namespace {

// Leaves room to count the bytes of any array, and its offsets, in an int64_t.
constexpr int64_t kMostCells = int64_t{1} << 55;

}  // namespace

std::string spellDims(std::span<const int64_t> dims) { return cat('[', join(dims, ", "), ']'); }

int64_t countOf(std::span<const int64_t> dims) {
  if (dims.size() > limits::kRank) failWith(overLimit("a tensor has more than ", limits::kRank, " dimensions"));
  int64_t count = 1;
  int64_t countWithoutZeros = 1;
  for (const int64_t size : dims) {
    if (size < 0) fail("a tensor cannot have the sizes ", spellDims(dims));
    const bool overflows = __builtin_mul_overflow(countWithoutZeros, std::max<int64_t>(size, 1), &countWithoutZeros);
    if (overflows || countWithoutZeros > kMostCells)
      failWith(overLimit("a tensor of ", spellDims(dims), " is too large"));
    count *= size;
  }
  return count;
}

int64_t addSizes(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum > kMostCells || sum < -kMostCells)
    failWith(overLimit("the size ", a, " + ", b, " is too large"));
  return sum;
}

int64_t multiplySizes(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kMostCells || product < -kMostCells)
    failWith(overLimit("the size ", a, " * ", b, " is too large"));
  return product;
}

int64_t sizeFromReal(double number) {
  if (std::isnan(number) || std::abs(number) > static_cast<double>(kMostCells))
    fail(number, " cannot be a size or a position");
  return static_cast<int64_t>(number);
}

int64_t divideUp(int64_t a, int64_t b) { return a / b + (a % b > 0 ? 1 : 0); }

size_t axisIn(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) fail("there is no axis ", axis, " among ", rank);
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

int64_t indexIn(int64_t index, int64_t size) {
  if (index < -size || index >= size) fail("the index ", index, " is out of range for a size of ", size);
  return index < 0 ? index + size : index;
}

Axes axesIn(std::span<const int64_t> axes, size_t rank) {
  Axes found;
  for (const int64_t named : axes) {
    const size_t axis = axisIn(named, rank);
    if (std::find(found.begin(), found.end(), axis) != found.end()) fail("the axis ", axis, " is named twice");
    found.push_back(axis);
  }
  return found;
}

Axes axesBetween(size_t first, size_t end) {
  Axes axes(end - std::min(first, end));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Axes otherAxes(const Axes& axes, size_t rank) {
  Axes others = axesBetween(0, rank);
  for (const size_t axis : axes) std::erase(others, axis);
  return others;
}

Dims dimsBetween(const Dims& dims, size_t first, size_t end) {
  if (first > end || end > dims.size()) fail("a tensor of ", spellDims(dims), " has too few axes");
  return {dims.begin() + static_cast<ptrdiff_t>(first), dims.begin() + static_cast<ptrdiff_t>(end)};
}

Dims joinDims(Dims front, const Dims& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Dims rowMajorStrides(const Dims& dims) {
  Dims strides(dims.size());
  int64_t stride = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(dims[axis], 1);
  }
  return strides;
}

Dims broadcastDims(const Dims& a, const Dims& b) {
  if (a == b || b.empty()) return a;
  const Broadcast common = broadcastTogether(Sizes(a.begin(), a.end()), Sizes(b.begin(), b.end()));
  if (!common.alwaysFits) fail("the sizes ", spellDims(a), " and ", spellDims(b), " do not broadcast");
  Dims dims;
  dims.reserve(common.sizes.size());
  for (const Size& size : common.sizes) dims.push_back(size.number().value_or(0));
  return dims;
}

Dims completeDims(const Dims& dims, Dims wanted) {
  const Dims asWritten = wanted;
  const auto open = std::find(wanted.begin(), wanted.end(), -1);
  if (open != wanted.end()) *open = 1;
  bool fits = std::all_of(wanted.begin(), wanted.end(), [](int64_t size) { return size >= 0; });
  if (fits && open != wanted.end()) {
    const int64_t known = countOf(wanted);
    fits = known > 0;
    if (fits) *open = countOf(dims) / known;
  }
  if (!fits || countOf(wanted) != countOf(dims)) fail("cannot reshape ", spellDims(dims), " to ", spellDims(asWritten));
  return wanted;
}

Stretch stretchOf(int64_t start, int64_t end, int64_t step, int64_t size) {
  if (step == 0) fail("a slice cannot have a step of 0");
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto bounded = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  const int64_t first = bounded(start);
  const int64_t distance = step > 0 ? bounded(end) - first : first - bounded(end);
  if (distance <= 0) return {};
  // A step beyond the size takes one element, as this one does.
  const int64_t tamed = std::clamp(step, -size, size);
  return {first, divideUp(distance, std::abs(tamed)), tamed};
}

}  // namespace graphmatch::compute
