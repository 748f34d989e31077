#include "frameworks/torch/dialect/geometry.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace graphmatch::aten {
namespace {

/// Axes, from the innermost in memory to the outermost.
using AxisOrder = std::vector<size_t>;

AxisOrder rowMajorOrder(size_t rank) {
  AxisOrder order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

AxisOrder channelsLastOrder(size_t rank) {
  AxisOrder order = rowMajorOrder(rank);
  std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  return order;
}

Geometry dense(Sizes sizes, const AxisOrder& order) {
  Sizes strides(sizes.size());
  Size stride = 1;
  for (const size_t axis : order) {
    strides[axis] = stride;
    if (!sizes[axis].is(0)) stride = stride * sizes[axis];
  }
  return {std::move(sizes), std::move(strides)};
}

bool isEmpty(const Sizes& sizes) {
  return std::any_of(sizes.begin(), sizes.end(), [](const Size& size) { return size.is(0); });
}

bool sameSizes(const Sizes& a, const Sizes& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::mem_fn(&Size::is));
}

/// Orders two positive sizes or strides. Two that are equal only where a symbol is 1 count as unequal, since the
/// order then concerns an axis of size 1.
std::partial_ordering compare(const Size& a, const Size& b) {
  if (a.is(b)) return std::partial_ordering::equivalent;
  if (a.isAtLeast(b)) return std::partial_ordering::greater;
  if (b.isAtLeast(a)) return std::partial_ordering::less;
  if (a.isMultipleOf(b)) return std::partial_ordering::greater;
  return b.isMultipleOf(a) ? std::partial_ordering::less : std::partial_ordering::unordered;
}

/// The strides with which an elementwise kernel steps through `operand`: 0 along the axes that it broadcasts.
Sizes broadcastStrides(const Geometry& operand, const Sizes& sizes) {
  Sizes strides(sizes.size(), 0);
  for (size_t back = 1; back <= std::min(operand.rank(), sizes.size()); ++back) {
    const bool stretches = operand.sizes[operand.rank() - back].is(1) && !sizes[sizes.size() - back].is(1);
    if (!stretches) strides[sizes.size() - back] = operand.strides[operand.rank() - back];
  }
  return strides;
}

/// Whether axis `a` lies outside axis `b`, by the first operand that has an opinion. Equivalent if none has.
std::partial_ordering compareAxes(const std::vector<Sizes>& operands, const Sizes& sizes, size_t a, size_t b) {
  for (const Sizes& strides : operands) {
    if (strides[a].is(0) || strides[b].is(0)) continue;
    const std::partial_ordering byStride = compare(strides[a], strides[b]);
    if (!std::is_eq(byStride)) return byStride;
    const std::partial_ordering bySize = compare(sizes[a], sizes[b]);
    if (!std::is_lteq(bySize)) return bySize;
  }
  return std::partial_ordering::equivalent;
}

/// An insertion sort, as in PyTorch. The comparison is not transitive, so another sort would give another order.
std::optional<AxisOrder> sortAxes(const std::vector<Sizes>& operands, const Sizes& sizes) {
  AxisOrder order = rowMajorOrder(sizes.size());
  for (size_t next = 1; next < order.size(); ++next) {
    size_t place = next;
    for (size_t inner = next; inner-- > 0;) {
      const std::partial_ordering relation = compareAxes(operands, sizes, order[inner], order[place]);
      if (relation == std::partial_ordering::unordered) return std::nullopt;
      if (std::is_lt(relation)) break;
      if (std::is_eq(relation)) continue;
      std::swap(order[inner], order[place]);
      place = inner;
    }
  }
  return order;
}

/// Adjacent axes that step through memory as if they were one.
struct Run {
  Size count;
  Size stride;
};

/// Innermost first.
std::vector<Run> runsOf(const Geometry& geometry) {
  std::vector<Run> runs;
  for (size_t axis = geometry.rank(); axis-- > 0;) {
    const Size& size = geometry.sizes[axis];
    const Size& stride = geometry.strides[axis];
    if (!runs.empty() && (size.is(1) || stride.is(runs.back().count * runs.back().stride))) {
      runs.back().count = runs.back().count * size;
    } else {
      runs.push_back({size, stride});
    }
  }
  if (runs.empty()) runs.push_back({1, 1});
  return runs;
}

}  // namespace

bool Geometry::hasStrides() const { return std::all_of(strides.begin(), strides.end(), std::mem_fn(&Size::isKnown)); }

bool Geometry::isStatic() const {
  const auto isNumber = [](const Size& size) { return size.number().has_value(); };
  return std::all_of(sizes.begin(), sizes.end(), isNumber) && std::all_of(strides.begin(), strides.end(), isNumber);
}

Geometry rowMajor(Sizes sizes) {
  const AxisOrder order = rowMajorOrder(sizes.size());
  return dense(std::move(sizes), order);
}

Geometry channelsLast(Sizes sizes) {
  const AxisOrder order = channelsLastOrder(sizes.size());
  return dense(std::move(sizes), order);
}

Geometry withUnknownStrides(Sizes sizes) {
  Sizes strides(sizes.size());
  return {std::move(sizes), std::move(strides)};
}

Geometry elementwise(std::span<const Geometry> operands, Sizes sizes) {
  const auto isPlain = [&](const Geometry& operand) { return sameSizes(operand.sizes, sizes) && isRowMajor(operand); };
  if (std::all_of(operands.begin(), operands.end(), isPlain)) return rowMajor(std::move(sizes));
  std::vector<Sizes> strides;
  for (const Geometry& operand : operands) strides.push_back(broadcastStrides(operand, sizes));
  const std::optional<AxisOrder> order = sortAxes(strides, sizes);
  return order ? dense(std::move(sizes), *order) : withUnknownStrides(std::move(sizes));
}

Geometry preserved(const Geometry& source) {
  Geometry copy = elementwise({&source, 1}, source.sizes);
  if (sameStrides(copy, source) && source.hasStrides()) copy.strides = source.strides;
  return copy;
}

bool sameStrides(const Geometry& a, const Geometry& b) {
  if (a.rank() != b.rank()) return false;
  if (isEmpty(a.sizes)) return true;
  for (size_t axis = 0; axis < a.rank(); ++axis) {
    if (!a.sizes[axis].is(1) && !a.strides[axis].is(b.strides[axis])) return false;
  }
  return true;
}

bool isRowMajor(const Geometry& geometry) { return sameStrides(geometry, rowMajor(geometry.sizes)); }

std::optional<bool> suggestsChannelsLast(const Geometry& geometry) {
  if (geometry.rank() != 4 && geometry.rank() != 5) return false;
  const Size& channelStride = geometry.strides[1];
  if (isEmpty(geometry.sizes) || channelStride.is(0)) return false;
  Size extent = 0;
  for (const size_t axis : channelsLastOrder(geometry.rank())) {
    const std::partial_ordering relation = compare(geometry.strides[axis], extent);
    if (relation == std::partial_ordering::unordered) return std::nullopt;
    // A tensor of [N, 1, 1, 1] is both, and counts as row-major.
    if (std::is_lt(relation) || (axis == 0 && extent.is(channelStride))) return false;
    extent = geometry.strides[axis] * geometry.sizes[axis];
  }
  return true;
}

std::optional<Geometry> viewAs(const Geometry& source, const Sizes& sizes) {
  if (isEmpty(source.sizes)) return Geometry{sizes, rowMajor(sizes).strides, source.offset};
  // Each new axis must lie within one run.
  const std::vector<Run> runs = runsOf(source);
  auto run = runs.begin();
  Size filled = 1;
  Sizes strides(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (filled.is(run->count) && !sizes[axis].is(1) && run + 1 != runs.end()) {
      ++run;
      filled = 1;
    }
    strides[axis] = filled * run->stride;
    filled = filled * sizes[axis];
  }
  if (run + 1 != runs.end()) return std::nullopt;
  return Geometry{sizes, std::move(strides), source.offset};
}

Geometry geometryOf(const Type& type, std::span<const SymbolRange> ranges) {
  const Shape& shape = type.shape.value();
  Geometry geometry{Sizes(shape.size()), Sizes(shape.size()), Size::parse(type.storageOffset, ranges)};
  const auto parse = [&](const Dim& dim) { return Size::parse(dim, ranges); };
  std::transform(shape.begin(), shape.end(), geometry.sizes.begin(), parse);
  if (type.strides && type.strides->size() == shape.size() && type.layout.empty()) {
    std::transform(type.strides->begin(), type.strides->end(), geometry.strides.begin(), parse);
  }
  return geometry;
}

void setStrides(Type& type, const Geometry& geometry) {
  type.storageOffset = geometry.offset.toDim();
  type.strides.reset();
  if (!geometry.hasStrides()) return;
  Shape& strides = type.strides.emplace(geometry.rank());
  std::transform(geometry.strides.begin(), geometry.strides.end(), strides.begin(), std::mem_fn(&Size::toDim));
}

Type withStridesOf(Type type, const Type& other) {
  const bool fits = type.shape && other.strides && other.strides->size() == type.shape->size();
  type.strides = fits ? other.strides : std::nullopt;
  type.storageOffset = other.storageOffset;
  return type;
}

Type withoutStrides(Type type) {
  type.strides.reset();
  type.storageOffset = Dim();
  return type;
}

bool haveSameStrides(const Type& a, const Type& b, const Model& model) {
  if (!a.shape || !a.strides || !b.strides) return false;
  if (a.strides == b.strides) return true;
  const Geometry first = geometryOf(a, model.info().symbols);
  const Geometry second = geometryOf(withStridesOf(a, b), model.info().symbols);
  return sameStrides(first, second) && suggestsChannelsLast(first) == suggestsChannelsLast(second);
}

bool isContiguous(const Type& type) { return type.shape && isRowMajor(geometryOf(type, {})); }

}  // namespace graphmatch::aten
