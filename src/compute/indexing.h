#pragma once

#include "compute/elementwise.h"

// Gathering and scattering. Each way of indexing only says which coordinates it means.
namespace graphmatch::compute {

/// For each axis of an array, integers along it that may count from the end. They are broadcast together.
using Coordinates = Arrays;

/// The elements of `x` at `coordinates`, in new cells. One that is out of range is an error.
Array gather(const Array& x, const Coordinates& coordinates);

/// A copy of `x` in which `updates`, in row-major order, are combined with the elements at `coordinates`.
Array scatter(const Array& x, const Coordinates& coordinates, const Array& updates, const Binary& combine);

/// `indices`, which are broadcast together, pick along `axes`. In the result their axes start at `place`, among those
/// of `x` that are not indexed. This is NumPy's indexing by arrays.
Coordinates pickedAlong(const Array& x, const Axes& axes, const Arrays& indices, size_t place);

/// `indices` has the rank of `x`, and replaces the coordinate of `axis` at each of its own positions.
Coordinates replacedAlong(const Array& x, size_t axis, const Array& indices);

/// `x` with the axes of `indices` in place of `axis`.
Array take(const Array& x, size_t axis, const Array& indices);

/// The elements at `replacedAlong`.
Array takeAlong(const Array& x, size_t axis, const Array& indices);

/// The coordinates of the elements that are not zero, one row each.
Array nonzero(const Array& x);

/// Fails for a negative index, where a framework does not count from the end.
void requireNotNegative(const Array& indices);

}  // namespace graphmatch::compute
