#include "compute/views.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rows.h"

namespace graphmatch::compute {
namespace {

void requireAxis(const Array& x, size_t axis) { axisIn(static_cast<int64_t>(axis), x.rank()); }

/// `x` with only these of its axes, in this order. Each of the others stays at its first position.
Array withAxes(const Array& x, const Axes& axes) {
  Array view = x;
  view.dims.resize(axes.size());
  view.strides.resize(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    requireAxis(x, axes[i]);
    view.dims[i] = x.dims[axes[i]];
    view.strides[i] = x.strides[axes[i]];
  }
  return view;
}

/// A list of views costs far more than its elements do.
void chargeViews(int64_t count) {
  constexpr int64_t kBytesPerView = 256;
  const Reservation room(multiplySizes(count, kBytesPerView));
  Budget::spendElements(static_cast<double>(count * kBytesPerView));
}

}  // namespace

Array permute(const Array& x, const Axes& order) {
  if (order.size() != x.rank() || !otherAxes(order, x.rank()).empty())
    fail('[', join(order, ", "), "] is no order of the axes of ", spellDims(x.dims));
  return withAxes(x, order);
}

Array swapAxes(const Array& x, int64_t a, int64_t b) {
  Axes order = axesBetween(0, x.rank());
  std::swap(order[axisIn(a, x.rank())], order[axisIn(b, x.rank())]);
  return withAxes(x, order);
}

Array moveAxis(const Array& x, int64_t from, int64_t to) {
  const size_t moved = axisIn(from, x.rank());
  Axes order = otherAxes({moved}, x.rank());
  order.insert(order.begin() + static_cast<ptrdiff_t>(axisIn(to, x.rank())), moved);
  return withAxes(x, order);
}

Array slice(const Array& x, size_t axis, const Stretch& stretch) {
  requireAxis(x, axis);
  const int64_t size = x.dims[axis];
  const int64_t last = addSizes(stretch.start, multiplySizes(addSizes(stretch.count, -1), stretch.step));
  const bool startFits = stretch.start >= 0 && stretch.start <= size;
  const bool allFit = stretch.count == 0 || (stretch.start < size && last >= 0 && last < size);
  if (stretch.count < 0 || !startFits || !allFit)
    fail("cannot take ", stretch.count, " elements from position ", stretch.start, " of ", size);
  Array view = x;
  view.offset = addSizes(view.offset, multiplySizes(stretch.start, x.strides[axis]));
  view.dims[axis] = stretch.count;
  view.strides[axis] = multiplySizes(x.strides[axis], stretch.step);
  return view;
}

Array select(const Array& x, size_t axis, int64_t index) {
  requireAxis(x, axis);
  return squeeze(slice(x, axis, {indexIn(index, x.dims[axis]), 1}), {axis});
}

Arrays splitBySizes(const Array& x, size_t axis, const Dims& sizes) {
  requireAxis(x, axis);
  int64_t total = 0;
  for (const int64_t size : sizes) total = addSizes(total, size);
  if (total != x.dims[axis]) fail("the parts ", spellDims(sizes), " do not add up to the size ", x.dims[axis]);
  chargeViews(std::ssize(sizes));
  Arrays parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(slice(x, axis, {start, size}));
    start += size;
  }
  return parts;
}

Arrays splitInChunks(const Array& x, size_t axis, int64_t size) {
  requireAxis(x, axis);
  const int64_t total = x.dims[axis];
  if (size < 0 || (size == 0 && total > 0)) fail("cannot split a size of ", total, " into parts of ", size);
  if (total == 0) return {x};
  chargeViews(divideUp(total, size));
  Dims sizes(total / size, size);
  if (total % size > 0) sizes.push_back(total % size);
  return splitBySizes(x, axis, sizes);
}

Arrays unstack(const Array& x, size_t axis) {
  requireAxis(x, axis);
  chargeViews(x.dims[axis]);
  Arrays parts;
  for (int64_t i = 0; i < x.dims[axis]; ++i) parts.push_back(select(x, axis, i));
  return parts;
}

Array flip(const Array& x, const Axes& axes) {
  Array view = x;
  for (const size_t axis : axes) {
    requireAxis(x, axis);
    view = slice(view, axis, stretchOf(-1, INT64_MIN, -1, x.dims[axis]));
  }
  return view;
}

Array unsqueeze(const Array& x, size_t axis) {
  const auto place = static_cast<ptrdiff_t>(axisIn(static_cast<int64_t>(axis), x.rank() + 1));
  Array view = x;
  view.dims.insert(view.dims.begin() + place, 1);
  view.strides.insert(view.strides.begin() + place, axis < x.rank() ? multiplySizes(x.dims[axis], x.strides[axis]) : 1);
  countOf(view.dims);
  return view;
}

Array squeeze(const Array& x, const Axes& axes) {
  for (const size_t axis : axes) {
    requireAxis(x, axis);
    if (x.dims[axis] != 1) fail("cannot drop the axis ", axis, " of ", spellDims(x.dims));
  }
  return withAxes(x, otherAxes(axes, x.rank()));
}

Array withTrailingAxes(const Array& x, size_t rank) {
  Array view = x;
  while (view.rank() < rank) view = unsqueeze(view, view.rank());
  return view;
}

Array alongAxis(const Array& vector, size_t axis, size_t rank) {
  Dims dims(rank, 1);
  dims[axisIn(static_cast<int64_t>(axis), rank)] = vector.count();
  return reshape(vector, dims);
}

Array broadcastTo(const Array& x, const Dims& dims) {
  if (x.dims == dims) return x;
  countOf(dims);
  if (broadcastDims(dims, x.dims) != dims) fail("cannot broadcast ", spellDims(x.dims), " to ", spellDims(dims));
  Array view = x;
  view.dims = dims;
  view.strides.assign(dims.size(), 0);
  const size_t added = dims.size() - x.rank();
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.dims[axis] == dims[added + axis]) view.strides[added + axis] = x.strides[axis];
  }
  return view;
}

Array diagonal(const Array& x, size_t a, size_t b, int64_t shift) {
  if (a == b) fail("a diagonal needs two different axes");
  requireAxis(x, std::max(a, b));
  const int64_t tamed = std::clamp(shift, -x.dims[a], x.dims[b]);
  const int64_t startOfA = std::max<int64_t>(-tamed, 0);
  const int64_t startOfB = std::max<int64_t>(tamed, 0);
  const int64_t length = std::min(x.dims[a] - startOfA, x.dims[b] - startOfB);
  const Array square = slice(slice(x, a, {startOfA, length}), b, {startOfB, length});
  Array view = withAxes(square, otherAxes({a, b}, x.rank()));
  view.dims.push_back(length);
  view.strides.push_back(x.strides[a] + x.strides[b]);
  return view;
}

Array restride(const Array& x, Dims dims, Dims strides, int64_t offset) {
  if (dims.size() != strides.size()) fail("the sizes ", spellDims(dims), " and their strides differ in number");
  int64_t first = addSizes(offset, 0);
  int64_t last = first;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t reach = multiplySizes(addSizes(dims[axis], -1), addSizes(strides[axis], 0));
    first = addSizes(first, std::min<int64_t>(reach, 0));
    last = addSizes(last, std::max<int64_t>(reach, 0));
  }
  if (countOf(dims) > 0 && (first < 0 || last >= x.capacity()))
    fail("a view of ", spellDims(dims), " reaches outside its storage of ", counted(x.capacity(), "element"));
  Array view = x;
  view.dims = std::move(dims);
  view.strides = std::move(strides);
  view.offset = offset;
  return view;
}

std::optional<Array> viewAs(const Array& x, const Dims& dims) {
  Array view = x;
  view.dims = completeDims(x.dims, dims);
  view.strides = rowMajorStrides(view.dims);
  if (x.isRowMajor()) return view;
  // From the innermost axis on, each new axis takes a factor of the old ones, which must continue one another.
  size_t next = x.rank();
  int64_t room = 1;
  int64_t stride = 1;
  for (size_t axis = view.rank(); axis-- > 0;) {
    const int64_t size = view.dims[axis];
    while (room % size != 0) {
      --next;
      if (x.dims[next] == 1) continue;
      if (room == 1) stride = x.strides[next];
      if (x.strides[next] != stride * room) return std::nullopt;
      room *= x.dims[next];
    }
    view.strides[axis] = stride;
    stride *= size;
    room /= size;
  }
  return view;
}

Array reshape(const Array& x, const Dims& dims) {
  if (std::optional<Array> view = viewAs(x, dims)) return *std::move(view);
  return reshape(copyOf(x), dims);
}

Array flatten(const Array& x, size_t first, size_t end) {
  Dims dims = dimsBetween(x.dims, 0, first);
  dims.push_back(countOf(dimsBetween(x.dims, first, end)));
  return reshape(x, joinDims(dims, dimsBetween(x.dims, end, x.rank())));
}

Array unflatten(const Array& x, size_t axis, const Dims& sizes) {
  requireAxis(x, axis);
  const Dims front = joinDims(dimsBetween(x.dims, 0, axis), completeDims({x.dims[axis]}, sizes));
  return reshape(x, joinDims(front, dimsBetween(x.dims, axis + 1, x.rank())));
}

void assign(const Array& target, const Array& source) {
  requireSameDtype(target, source);
  const Array apart = source.buffer == target.buffer ? copyOf(source) : source;
  forEachCell(target, broadcastTo(apart, target.dims), [](Cell& to, const Cell& from) { to = from; });
}

Array copyOf(const Array& x) {
  Array copy = Array::zeros(x.dtype, x.dims);
  assign(copy, x);
  return copy;
}

Array packed(const Array& x) { return x.isRowMajor() ? x : copyOf(x); }

Array packedInOrder(const Array& x, const Axes& order) {
  Axes back(order.size());
  const Array arranged = permute(x, order);
  for (size_t i = 0; i < order.size(); ++i) back[order[i]] = i;
  return arranged.isRowMajor() ? x : permute(copyOf(arranged), back);
}

Array packedLike(const Array& x, const Type& type) {
  if (!type.strides || type.strides->size() != x.rank()) return x;
  Dims recorded;
  for (const Dim& stride : *type.strides) {
    if (!stride.hint()) return x;
    // An axis that is expanded has no place of its own.
    recorded.push_back(stride.size() == 0 ? INT64_MAX : stride.size());
  }
  Axes order = axesBetween(0, x.rank());
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return recorded[a] > recorded[b]; });
  return packedInOrder(x, order);
}

}  // namespace graphmatch::compute
