#include "compute/reduction.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/functions.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

/// The result for no elements.
Cell identityOf(Reduction reduction, DType dtype) {
  const bool isReal = isFloating(dtype);
  switch (reduction) {
    case Reduction::Sum: return isReal ? Cell{.real = 0} : Cell{.integer = 0};
    case Reduction::Product: return isReal ? Cell{.real = 1} : Cell{.integer = 1};
    case Reduction::Maximum:
      return isReal ? Cell{.real = -kInfinity} : Cell{.integer = static_cast<int64_t>(lowestOf(dtype))};
    case Reduction::Minimum: break;
  }
  if (isReal) return {.real = kInfinity};
  if (bitsOf(dtype) == 64) return {.integer = dtype == DType::U64 ? -1 : INT64_MAX};
  return {.integer = static_cast<int64_t>(highestOf(dtype))};
}

/// The order of cells of one dtype, with NaN last.
class Ascending {
 public:
  explicit Ascending(DType dtype) : isReal_(isFloating(dtype)), isU64_(dtype == DType::U64) {}

  bool isNan(const Cell& a) const { return isReal_ && std::isnan(a.real); }

  bool operator()(const Cell& a, const Cell& b) const {
    if (isReal_) return a.real < b.real || (isNan(b) && !isNan(a));
    return isU64_ ? static_cast<uint64_t>(a.integer) < static_cast<uint64_t>(b.integer) : a.integer < b.integer;
  }

 private:
  bool isReal_;
  bool isU64_;
};

using LaneKernel = absl::FunctionRef<void(std::span<const Cell> in, std::span<Cell> out)>;

/// Makes `length` results of `dtype` from the elements along `axis`, at each position of the other axes.
Array mapLanes(const Array& x, size_t axis, DType dtype, int64_t length, LaneKernel kernel) {
  const Array lanes = packed(moveAxis(x, static_cast<int64_t>(axis), -1));
  const int64_t width = lanes.dims.back();
  Dims dims = lanes.dims;
  dims.back() = length;
  const Array result = Array::zeros(dtype, dims);
  Budget::spendElements(static_cast<double>(x.count()));
  const int64_t laneCount = length == 0 ? 0 : result.count() / length;
  for (int64_t lane = 0; lane < laneCount; ++lane)
    kernel(std::span(lanes.data() + lane * width, width), std::span(result.data() + lane * length, length));
  roundInPlace(result);
  return moveAxis(result, -1, static_cast<int64_t>(axis));
}

}  // namespace

const Binary& functionOf(Reduction reduction) {
  switch (reduction) {
    case Reduction::Sum: return kAdd;
    case Reduction::Product: return kMultiply;
    case Reduction::Minimum: return kMinimum;
    case Reduction::Maximum: break;
  }
  return kMaximum;
}

Array reduce(Reduction reduction, const Array& x, const Axes& axes) {
  Dims dims = x.dims;
  for (const size_t axis : axes) dims[axisIn(static_cast<int64_t>(axis), x.rank())] = 1;
  Array result = Array::zeros(x.dtype, dims);
  std::fill_n(result.data(), result.count(), identityOf(reduction, x.dtype));
  const Binary& function = functionOf(reduction);
  const Binary::OnCells combine = function.onCellsOf(x.dtype);
  forEachCell(broadcastTo(result, x.dims), x,
              [&](Cell& total, const Cell& in) { total = combine(function, total, in); });
  roundInPlace(result);
  return result;
}

int64_t countAlong(const Array& x, const Axes& axes) {
  int64_t count = 1;
  for (const size_t axis : axes) count *= x.size(static_cast<int64_t>(axis));
  return count;
}

Array mean(const Array& x, const Axes& axes) { return sum(wide(x), axes) / static_cast<double>(countAlong(x, axes)); }

Array logSumExp(const Array& x, const Axes& axes) {
  const Array highest = reduce(Reduction::Maximum, wide(x), axes);
  const Array shift = fillWhere(highest, isInfinite(highest), 0);
  return map(kLog, sum(map(kExp, wide(x) - shift), axes)) + shift;
}

Array variance(const Array& x, const Axes& axes, double correction) {
  const Array deviation = wide(x) - mean(x, axes);
  return sum(deviation * deviation, axes) / std::max(static_cast<double>(countAlong(x, axes)) - correction, 0.0);
}

Array norm(const Array& x, const Axes& axes, double order) {
  const Array size = map(kAbs, wide(x));
  if (order == 0) return sum(wide(compare(size, Relation::Unequal, 0)), axes);
  if (std::isinf(order)) return reduce(order > 0 ? Reduction::Maximum : Reduction::Minimum, size, axes);
  return map(kPower, sum(map(kPower, size, Array::ofReal(order)), axes), Array::ofReal(1 / order));
}

Array accumulate(Reduction reduction, const Array& x, size_t axis, bool exclusive) {
  const Binary& function = functionOf(reduction);
  const Binary::OnCells combine = function.onCellsOf(x.dtype);
  const Cell identity = identityOf(reduction, x.dtype);
  return mapLanes(x, axis, x.dtype, x.size(static_cast<int64_t>(axis)), [&](auto in, auto out) {
    Cell total = identity;
    for (size_t i = 0; i < in.size(); ++i) {
      const Cell next = combine(function, total, in[i]);
      out[i] = exclusive ? total : next;
      total = next;
    }
  });
}

Array argsort(const Array& x, size_t axis, bool descending) {
  const int64_t length = x.size(static_cast<int64_t>(axis));
  const Ascending isLess(x.dtype);
  Budget::spendElements(static_cast<double>(x.count()) * std::log2(static_cast<double>(length) + 1));
  return mapLanes(x, axis, DType::I64, length, [&](auto in, auto out) {
    for (int64_t i = 0; i < length; ++i) out[i].integer = i;
    std::stable_sort(out.begin(), out.end(), [&](const Cell& a, const Cell& b) {
      return descending ? isLess(in[b.integer], in[a.integer]) : isLess(in[a.integer], in[b.integer]);
    });
  });
}

Array argExtreme(Reduction extreme, const Array& x, size_t axis) {
  if (x.size(static_cast<int64_t>(axis)) == 0) fail("an empty axis has no largest or smallest element");
  const Ascending isLess(x.dtype);
  return mapLanes(x, axis, DType::I64, 1, [&](auto in, auto out) {
    size_t best = 0;
    for (size_t i = 1; i < in.size() && !isLess.isNan(in[best]); ++i) {
      const bool isBetter = extreme == Reduction::Maximum ? isLess(in[best], in[i]) : isLess(in[i], in[best]);
      if (isBetter || isLess.isNan(in[i])) best = i;
    }
    out[0].integer = static_cast<int64_t>(best);
  });
}

}  // namespace graphmatch::compute
