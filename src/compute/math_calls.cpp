#include "compute/math_calls.h"

#include <algorithm>
#include <cmath>

namespace graphmatch::compute::calls {
namespace {

/// An axis may be named twice.
Axes reducedAxes(Call& call, const Array& x) {
  Axes axes;
  for (const int64_t named : call.integers(1)) {
    if (x.rank() > 0 && std::count(axes.begin(), axes.end(), axisIn(named, x.rank())) == 0)
      axes.push_back(axisIn(named, x.rank()));
  }
  std::sort(axes.begin(), axes.end());
  return axes;
}

}  // namespace

Datum reciprocalRoot(Call& call) {
  const Array x = call.tensor(0);
  requireReal(x);
  return castTo(map(kReciprocal, map(kSqrt, wide(x))), x.dtype);
}

Datum squaredDifference(Call& call) {
  const Array difference = call.tensor(0) - call.tensor(1);
  return difference * difference;
}

Datum sumOfOperands(Call& call) {
  const Arrays operands = call.tensors(0);
  if (operands.empty()) fail("there are no operands");
  Array total = operands[0];
  for (const Array& operand : std::span(operands).subspan(1)) total = total + operand;
  return total;
}

Datum leaky(Call& call) {
  const Array x = call.tensor(0);
  return leakyRelu(x, scalarOf(call.real("alpha"), x.dtype));
}

Datum selectRows(Call& call) {
  const Array x = call.tensor(1);
  return where(withTrailingAxes(call.tensor("condition"), x.rank()), x, call.tensor(2));
}

Datum batchMatmul(Call& call) {
  const auto matrices = [&](int operand, const char* option) {
    return call.flag(option) ? swapAxes(call.tensor(operand), -1, -2) : call.tensor(operand);
  };
  return castTo(matmul(matrices(0, "adj_x"), matrices(1, "adj_y")), call.tensor(0).dtype);
}

// Positions are found in single precision, as the frameworks do.
Datum resized(Call& call, bool interpolates) {
  const Array x = call.tensor(0);
  const Dims sizes = call.integers("size");
  requireRank(x, 4);
  requireReal(x);
  if (sizes.size() != 2 || x.count() == 0) fail("it resizes an image to two sizes");
  const bool alignsCorners = call.flag("align_corners");
  const float shift = call.flag("half_pixel_centers") ? 0.5F : 0;
  Array y = x;
  for (const size_t axis : {1, 2}) {
    const int64_t from = x.dims[axis];
    const int64_t to = sizes[axis - 1];
    const int64_t less = alignsCorners && to > 1 ? 1 : 0;
    const float scale = static_cast<float>(from - less) / static_cast<float>(to - less);
    y = resample(y, axis, to, [&](int64_t index) {
      const float position = (static_cast<float>(index) + shift) * scale;
      if (interpolates) return Interpolation().within(position - shift, from);
      const int64_t nearest = sizeFromReal(alignsCorners ? std::round(position) : position);
      return Shares{{std::min(nearest, from - 1), 1}};
    });
  }
  return castTo(y, x.dtype);
}

Datum reduced(Call& call, Reduction kind) {
  const Array x = call.tensor(0);
  const Axes axes = reducedAxes(call, x);
  const Array result = reduce(kind, x, axes);
  return call.flag("keep_dims") ? result : squeeze(result, axes);
}

Datum average(Call& call) {
  const Array x = call.tensor(0);
  const Axes axes = reducedAxes(call, x);
  if (!x.isReal() || x.count() == 0) failUnknown(cat("the mean of ", x.spell()));
  const Array result = castTo(mean(x, axes), x.dtype);
  return call.flag("keep_dims") ? result : squeeze(result, axes);
}

Datum positionOf(Call& call, Reduction extreme) {
  call.ignore("output_type");
  const Array x = call.tensor(0);
  const size_t axis = axisIn(call.integer(1), x.rank());
  if (x.isReal() && nonzero(isNan(x)).dims[0] > 0) failUnknown("the position of an extreme among NaNs");
  return castTo(squeeze(argExtreme(extreme, x, axis), {axis}), call.dtypeOfResult());
}

Datum cumulativeSum(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisIn(call.integer("axis"), x.rank());
  const Axes flipped = call.flag("reverse") ? Axes{axis} : Axes();
  return flip(accumulate(Reduction::Sum, flip(x, flipped), axis, call.flag("exclusive")), flipped);
}

Datum largestOfRows(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisIn(-1, x.rank());
  const Array positions = slice(argsort(x, axis, true), axis, {0, call.integer("k")});
  return Datum::several({takeAlong(x, axis, positions), castTo(positions, call.dtypeOfResult(1))});
}

Datum selected(Call& call) { return where(call.tensor(0), call.tensor(1), call.tensor(2)); }
Datum squared(Call& call) { return call.tensor(0) * call.tensor(0); }
Datum negated(Call& call) { return logicalNot(call.tensor(0)); }
Datum exponentialLinear(Call& call) { return elu(call.tensor(0), 1); }

}  // namespace graphmatch::compute::calls
