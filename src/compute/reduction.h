#pragma once

#include <cstdint>

#include "compute/elementwise.h"

// Kernels that work along axes. A reduction keeps its axes, with size 1, and rounds once.
namespace graphmatch::compute {

enum class Reduction : uint8_t { Sum, Product, Minimum, Maximum };

/// What combines two elements.
const Binary& functionOf(Reduction reduction);

/// Of no elements, an extreme is the opposite end of the dtype. For bools, the extremes are `all` and `any`.
Array reduce(Reduction reduction, const Array& x, const Axes& axes);
inline Array sum(const Array& x, const Axes& axes) { return reduce(Reduction::Sum, x, axes); }

/// The number of elements that go into each result.
int64_t countAlong(const Array& x, const Axes& axes);

// These give f64.
Array mean(const Array& x, const Axes& axes);
Array logSumExp(const Array& x, const Axes& axes);

/// The squared deviations, summed and divided by their number less `correction`.
Array variance(const Array& x, const Axes& axes, double correction = 0);

/// `order` may be 0, which counts, or infinite.
Array norm(const Array& x, const Axes& axes, double order);

/// At each position of `axis`, the reduction up to it, or with `exclusive` up to the one before.
Array accumulate(Reduction reduction, const Array& x, size_t axis, bool exclusive = false);

/// The positions along `axis` that sort `x`. Equal elements keep their order, and NaN is the largest.
Array argsort(const Array& x, size_t axis, bool descending);

/// The first position along `axis` of the Minimum or the Maximum. NaN is both.
Array argExtreme(Reduction extreme, const Array& x, size_t axis);

}  // namespace graphmatch::compute
