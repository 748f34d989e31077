#pragma once

#include <cstdint>

#include "compute/array.h"

// Arrays that are put together from others, or from numbers.
namespace graphmatch::compute {

/// New cells that all hold the one element of `value`.
Array filled(const Array& value, const Dims& dims);

/// `count` numbers from `start` on, `step` apart. Both have one element, and are f64 or i64.
Array progression(const Array& start, const Array& step, int64_t count);

/// The same up to, but without, `end`, in i64 if all three are integers and otherwise in f64.
Array range(const Array& start, const Array& end, const Array& step);

/// For each element of a matrix, its column less its row.
Array diagonalNumbers(int64_t rows, int64_t columns);

/// `x` with zeros below the diagonal that is `shift` above the main one, or with zeros above it.
Array triangle(const Array& x, bool keepsUpper, int64_t shift);

/// The sizes of `parts` once they are joined along `axis`. It fails unless they agree in dtype and other sizes.
Dims joinedDims(const Arrays& parts, size_t axis);

/// `parts` along an axis that they have, and along a new one. Either may count from the end.
Array concat(const Arrays& parts, int64_t axis);
Array stack(const Arrays& parts, int64_t axis);

/// `x` as a whole, `times` over along each axis.
Array tile(const Array& x, const Dims& times);

enum class Padding : uint8_t { Constant, Reflect, Edge, Wrap };

/// `x` with that many further elements at the ends of each axis; a negative number takes some away. `fill` is one
/// element, which only Constant reads.
Array pad(const Array& x, const Dims& before, const Dims& after, Padding padding, const Array& fill);

/// `[N, C * block * block, H, W]` as `[N, C, H * block, W * block]`, and back. The channels of one block are adjacent
/// if `channelsFirst`, and otherwise those of one pixel are.
Array depthToSpace(const Array& x, int64_t block, bool channelsFirst);
Array spaceToDepth(const Array& x, int64_t block, bool channelsFirst);

}  // namespace graphmatch::compute
