#pragma once

#include <cstdint>
#include <vector>

#include <absl/functional/function_ref.h>

#include "compute/array.h"

// Reading an array between its elements. Results are f64.
namespace graphmatch::compute {

/// One element of an axis, and its share in a sample.
struct Share {
  int64_t index;
  double weight;
};

using Shares = std::vector<Share>;

struct Interpolation {
  enum class Kind : uint8_t { Nearest, Linear, Cubic };

  Kind kind = Kind::Linear;
  double cubicCoefficient = -0.75;
  double width = 1;           ///< Above 1, the filter is stretched so that shrinking does not alias.
  bool dropsOutside = false;  ///< Otherwise the element at the edge stands for those beyond it.

  /// The shares in a sample at `position`, whose indices may lie outside the axis. Nearest rounds to even.
  Shares around(double position) const;

  /// The same within an axis of `size`.
  Shares within(double position, int64_t size) const;
};

/// `x` with `count` samples in place of `axis`.
Array resample(const Array& x, size_t axis, int64_t count, absl::FunctionRef<Shares(int64_t)> sharesOf);

/// What a grid reads outside an image.
enum class Border : uint8_t { Zeros, Edge, Reflection };

/// Samples `[N, C, ...]` at the points of `grid`, `[N, ..., axes]`, which go from -1 to 1 and name the last axis first.
/// With `alignsCorners` those ends are the centres of the outermost elements, and otherwise their outer edges.
Array sampleGrid(const Array& x, const Array& grid, Interpolation::Kind kind, Border border, bool alignsCorners);

/// The grid on which the matrices `[N, axes, axes + 1]` map an image of `dims`.
Array affineGrid(const Array& matrices, const Dims& dims, bool alignsCorners);

}  // namespace graphmatch::compute
