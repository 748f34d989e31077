#pragma once

#include <optional>

#include "compute/array.h"

// Layers of networks, as formulas over the kernels. They compute in f64, and leave rounding to the caller.
namespace graphmatch::compute {

using MaybeArray = std::optional<Array>;

Array softmax(const Array& x, const Axes& axes);
Array logSoftmax(const Array& x, const Axes& axes);

/// The softmax over one axis, but zeros where all its scores are -inf.
Array softmaxOrZeros(const Array& x, size_t axis);

/// `x` with a mean of 0 and a variance of 1, and how it got there.
struct Standardised {
  Array values;
  Array mean;
  Array inverseDeviation;
};

Standardised standardise(const Array& x, const Array& mean, const Array& variance, double epsilon);
Standardised standardise(const Array& x, const Axes& axes, double epsilon);

/// `[N, C, ...]`, standardised within each of `groups` of channels. The statistics are `[N, groups]`.
Standardised standardiseGroups(const Array& x, int64_t groups, double epsilon);

/// `x` over the root of its mean square.
Array rmsNormalise(const Array& x, const Axes& axes, double epsilon);

/// `x * scale + shift`, where neither may enlarge `x`; and the same with one number of each for each channel.
Array scaleAndShift(const Array& x, const MaybeArray& scale, const MaybeArray& shift);
Array scaleChannels(const Array& x, const MaybeArray& scale, const MaybeArray& shift);

/// A vector with one number for each channel of `x`, in a shape that broadcasts against it.
Array perChannel(const Array& vector, const Array& x);

/// `beta * bias + alpha * product`, in the dtype of `product`. With a `beta` of 0 the bias is not read.
Array addScaled(const Array& product, const Array& alpha, const MaybeArray& bias, const Array& beta);

/// Keys or values `[..., heads, length, features]` with each head repeated, so that there are `count`.
Array repeatHeads(const Array& x, int64_t count);

/// What a mask adds to scores: its own numbers, or -inf where a bool is false.
Array additiveMask(const Array& mask);

/// The additive mask by which each of `queries` sees the keys up to its own position plus `past`.
Array causalMask(int64_t queries, int64_t keys, const Array& past);

/// The negative log likelihood of the classes in `targets`, along axis 1 of `x`, and the weight of each.
struct Losses {
  Array values;
  Array weights;
};

Losses negativeLogLikelihood(const Array& x, const Array& targets, const MaybeArray& classWeights,
                             std::optional<int64_t> ignored);

}  // namespace graphmatch::compute
