#pragma once

#include <cstdint>
#include <vector>

#include "compute/array.h"

// Windows that slide over the spatial axes of `[N, C, ...]`: convolution and pooling.
namespace graphmatch::compute {

struct WindowAxis {
  int64_t size = 0;  ///< Of the axis that the window slides over.
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
  int64_t padAfter = 0;
  int64_t places = 0;  ///< At how many the window stops.

  /// The distance that the window covers.
  int64_t span() const;

  /// Pads both ends, the last one more, so that the window stops once for each stride.
  void padToCover();

  /// Sets `places`. With `roundsUp` the last window may reach past the padding, but may not start in it.
  void countPlaces(bool roundsUp = false);
};

using Window = std::vector<WindowAxis>;

/// A window over the axes of `sizes`, without `places`. Each list has one number for each axis, or one for all; an
/// empty one means the default.
Window windowOver(const Dims& sizes, const Dims& kernel, const Dims& strides, const Dims& dilations,
                  const Dims& padsBefore, const Dims& padsAfter);

/// The axes of `x` after the batch and the channels.
Dims spatialDims(const Array& x);

/// For each element of the window and each place of it, what is read there.
struct Taps {
  static constexpr int64_t kPadding = -1;
  static constexpr int64_t kOutside = -2;  ///< Past the padding too.

  Array positions;  ///< `[elements, places]`: a row-major position among `sizes`, or one of the two above.
  Dims sizes;
  Dims places;
};

Taps tapsOf(const Window& window);

/// Windows that cover `sizes` with as little overlap as gives that many `places`.
Taps adaptiveTaps(const Dims& sizes, const Dims& places);

/// What each window reads, as `[N, C, elements, places]` with zeros for padding; and the sum of such columns, each
/// put back where it would be read.
Array unfold(const Array& x, const Taps& taps);
Array fold(const Array& columns, const Taps& taps);

/// `weight` is `[M, C / groups, ...]`. The result is f64 or i64.
Array convolve(const Array& x, const Array& weight, const Window& window, int64_t groups);

/// Its transpose: `window` slides over the result, and stops at each element of `x`.
Array convolveTransposed(const Array& x, const Array& weight, const Window& window, int64_t groups);

/// The gradient of `convolve` with respect to its weight, as `[M, C / groups, elements]`, given that of its result.
Array weightGradient(const Array& x, const Array& gradient, const Window& window, int64_t groups);

struct Maxima {
  Array values;
  Array positions;  ///< Row-major, among the spatial axes.
};

Maxima maxPool(const Array& x, const Taps& taps);

/// In f64.
Array sumPool(const Array& x, const Taps& taps);

/// At each place, the number of elements that an average divides by, in f64.
Array countTaps(const Taps& taps, bool withPadding);

}  // namespace graphmatch::compute
