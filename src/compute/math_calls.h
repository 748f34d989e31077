#pragma once

#include "compute/kernels.h"

// Whole calls that compute, which several dialects have in the same form. Each comment gives the parameters. `x` is the
// first, under any name. Images have their channels last.
namespace graphmatch::compute::calls {

template <const Unary& Function>
Datum unary(Call& call) {
  return map(Function, call.tensor(0));
}

template <Relation Kind>
Datum comparison(Call& call) {
  return compare(call.tensor(0), Kind, call.tensor(1));
}

template <int Low, int High>
Datum clamped(Call& call) {
  return clamp(call.tensor(0), Low, High);
}

Datum reciprocalRoot(Call& call);     ///< x.
Datum squared(Call& call);            ///< x.
Datum negated(Call& call);            ///< x, of bools.
Datum exponentialLinear(Call& call);  ///< x.
Datum leaky(Call& call);              ///< x, alpha.
Datum squaredDifference(Call& call);  ///< Two operands.
Datum sumOfOperands(Call& call);      ///< A list.
Datum selected(Call& call);           ///< A condition and two operands.
Datum selectRows(Call& call);         ///< The same, but a condition that is a vector picks along the first axis.
Datum batchMatmul(Call& call);        ///< Two operands, adj_x, adj_y.
Datum average(Call& call);            ///< x, its axes, keep_dims.
Datum cumulativeSum(Call& call);      ///< x, axis, exclusive, reverse.
Datum largestOfRows(Call& call);      ///< x, k.

/// x, size, align_corners, half_pixel_centers.
Datum resized(Call& call, bool interpolates);
inline Datum resizedLinearly(Call& call) { return resized(call, true); }
inline Datum resizedToNearest(Call& call) { return resized(call, false); }

/// x, its axes, keep_dims.
Datum reduced(Call& call, Reduction kind);
template <Reduction Kind>
Datum reduction(Call& call) {
  return reduced(call, Kind);
}

/// x, an axis, output_type.
Datum positionOf(Call& call, Reduction extreme);
inline Datum positionOfLargest(Call& call) { return positionOf(call, Reduction::Maximum); }
inline Datum positionOfLeast(Call& call) { return positionOf(call, Reduction::Minimum); }

}  // namespace graphmatch::compute::calls
