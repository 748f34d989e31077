#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Arithmetic on fixed shapes. Like all of this layer, it throws Failure where a framework would raise.
namespace graphmatch::compute {

using Dims = std::vector<int64_t>;

/// Axes that are in range and counted from the front.
using Axes = std::vector<size_t>;

/// `[2, 3]`.
std::string spellDims(std::span<const int64_t> dims);

/// The number of elements. It fails for a negative size, and for more elements or axes than any tensor has.
int64_t countOf(std::span<const int64_t> dims);

/// Arithmetic on sizes that come from a model, which fails rather than overflow.
int64_t addSizes(int64_t a, int64_t b);
int64_t multiplySizes(int64_t a, int64_t b);

/// `number` rounded toward zero, as a size or a coordinate.
int64_t sizeFromReal(double number);

/// `a / b` rounded up, for a positive `b`.
int64_t divideUp(int64_t a, int64_t b);

/// An axis among `rank`, and a position among `size`. Both may count from the end.
size_t axisIn(int64_t axis, size_t rank);
int64_t indexIn(int64_t index, int64_t size);

/// It fails if an axis is named twice.
Axes axesIn(std::span<const int64_t> axes, size_t rank);

/// The axes from `first` up to, but without, `end`.
Axes axesBetween(size_t first, size_t end);

/// The axes among `rank` that are not in `axes`, in order.
Axes otherAxes(const Axes& axes, size_t rank);

/// The sizes from `first` up to, but without, `end`; and two lists of sizes, one after the other.
Dims dimsBetween(const Dims& dims, size_t first, size_t end);
Dims joinDims(Dims front, const Dims& back);

Dims rowMajorStrides(const Dims& dims);
Dims broadcastDims(const Dims& a, const Dims& b);

/// `wanted` as another shape for the elements of `dims`, with its one -1 worked out.
Dims completeDims(const Dims& dims, Dims wanted);

/// The positions that a slice takes.
struct Stretch {
  int64_t start = 0;
  int64_t count = 0;
  int64_t step = 1;
};

/// `start:end:step` of an axis of `size`, as in Python.
Stretch stretchOf(int64_t start, int64_t end, int64_t step, int64_t size);

}  // namespace graphmatch::compute
