#pragma once

#include <optional>

#include "compute/array.h"

// Other ways to see the same cells, and copies through them.
namespace graphmatch::compute {

/// Axis i of the result is axis `order[i]` of `x`.
Array permute(const Array& x, const Axes& order);
Array swapAxes(const Array& x, int64_t a, int64_t b);

/// The other axes keep their order.
Array moveAxis(const Array& x, int64_t from, int64_t to);

/// A stretch of one axis, which must lie within it; and one position of it, without the axis.
Array slice(const Array& x, size_t axis, const Stretch& stretch);
Array select(const Array& x, size_t axis, int64_t index);

/// Consecutive parts of an axis, whose `sizes` add up to it; and parts of `size`, of which the last may be shorter.
Arrays splitBySizes(const Array& x, size_t axis, const Dims& sizes);
Arrays splitInChunks(const Array& x, size_t axis, int64_t size);

/// Each position of an axis, without the axis.
Arrays unstack(const Array& x, size_t axis);

Array flip(const Array& x, const Axes& axes);
Array unsqueeze(const Array& x, size_t axis);

/// Without `axes`, whose sizes must be 1.
Array squeeze(const Array& x, const Axes& axes);

/// With further axes of size 1 at the end, up to `rank`.
Array withTrailingAxes(const Array& x, size_t rank);

/// A vector as an array of `rank` that broadcasts along all axes but `axis`.
Array alongAxis(const Array& vector, size_t axis, size_t rank);

Array broadcastTo(const Array& x, const Dims& dims);

/// The elements where axis `b` is `shift` ahead of axis `a`, as a last axis in place of the two.
Array diagonal(const Array& x, size_t a, size_t b, int64_t shift);

/// Any view of the buffer of `x`. It fails if that reaches outside.
Array restride(const Array& x, Dims dims, Dims strides, int64_t offset);

/// The same elements in other sizes, of which one may be -1. `viewAs` gives nothing where that takes a copy.
std::optional<Array> viewAs(const Array& x, const Dims& dims);
Array reshape(const Array& x, const Dims& dims);

/// With the axes from `first` up to, but without, `end` as one; and with one axis as several.
Array flatten(const Array& x, size_t first, size_t end);
Array unflatten(const Array& x, size_t axis, const Dims& sizes);

/// Writes `source`, which is broadcast and has the same dtype, through the view `target`. The two may overlap.
void assign(const Array& target, const Array& source);

/// New row-major cells; and the same unless `x` is row-major already.
Array copyOf(const Array& x);
Array packed(const Array& x);

/// `x` without gaps, with its axes in memory in `order`, outermost first. It copies only if `x` lies otherwise.
Array packedInOrder(const Array& x, const Axes& order);

/// The same in the order that `type` records; `x` itself if it records none.
Array packedLike(const Array& x, const Type& type);

}  // namespace graphmatch::compute
