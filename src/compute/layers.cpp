#include "compute/layers.h"

#include "base/failure.h"
#include "compute/assembly.h"
#include "compute/functions.h"
#include "compute/indexing.h"
#include "compute/reduction.h"
#include "compute/rounding.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

Array belowHighest(const Array& x, const Axes& axes) {
  requireReal(x);
  return wide(x) - reduce(Reduction::Maximum, wide(x), axes);
}

Array inverseRoot(const Array& x) { return map(kReciprocal, map(kSqrt, x)); }

}  // namespace

Array softmax(const Array& x, const Axes& axes) {
  const Array powers = map(kExp, belowHighest(x, axes));
  return powers / sum(powers, axes);
}

Array logSoftmax(const Array& x, const Axes& axes) {
  const Array shifted = belowHighest(x, axes);
  return shifted - map(kLog, sum(map(kExp, shifted), axes));
}

Array softmaxOrZeros(const Array& x, size_t axis) {
  const Array isHidden = compare(reduce(Reduction::Maximum, wide(x), {axis}), Relation::Equal, -kInfinity);
  return fillWhere(softmax(x, {axis}), isHidden, 0);
}

Standardised standardise(const Array& x, const Array& mean, const Array& variance, double epsilon) {
  requireReal(x);
  const Array inverseDeviation = inverseRoot(wide(variance) + epsilon);
  return {(wide(x) - wide(mean)) * inverseDeviation, wide(mean), inverseDeviation};
}

Standardised standardise(const Array& x, const Axes& axes, double epsilon) {
  return standardise(x, mean(x, axes), variance(x, axes), epsilon);
}

Standardised standardiseGroups(const Array& x, int64_t groups, double epsilon) {
  if (groups < 1 || x.size(1) % groups != 0) fail(counted(x.size(1), "channel"), " do not make ", groups, " groups");
  const int64_t groupSize = countOf(dimsBetween(x.dims, 1, x.rank())) / groups;
  const Standardised grouped = standardise(reshape(x, {x.dims[0], groups, groupSize}), {2}, epsilon);
  return {reshape(grouped.values, x.dims), squeeze(grouped.mean, {2}), squeeze(grouped.inverseDeviation, {2})};
}

Array rmsNormalise(const Array& x, const Axes& axes, double epsilon) {
  requireReal(x);
  return wide(x) * inverseRoot(mean(wide(x) * wide(x), axes) + epsilon);
}

Array scaleAndShift(const Array& x, const MaybeArray& scale, const MaybeArray& shift) {
  const Array scaled = scale ? x * broadcastTo(castTo(*scale, x.dtype), x.dims) : x;
  return shift ? scaled + broadcastTo(castTo(*shift, x.dtype), x.dims) : scaled;
}

Array perChannel(const Array& vector, const Array& x) {
  requireDims(vector, {x.size(1)});
  return alongAxis(vector, 1, x.rank());
}

Array scaleChannels(const Array& x, const MaybeArray& scale, const MaybeArray& shift) {
  const auto spread = [&](const MaybeArray& vector) { return vector ? MaybeArray(perChannel(*vector, x)) : vector; };
  return scaleAndShift(x, spread(scale), spread(shift));
}

Array addScaled(const Array& product, const Array& alpha, const MaybeArray& bias, const Array& beta) {
  const DType dtype = product.dtype;
  Array scaled = product * castTo(alpha, dtype);
  if (!bias || beta.real() == 0) return scaled;
  return scaleAndShift(scaled, std::nullopt, castTo(*bias, dtype) * castTo(beta, dtype));
}

Array repeatHeads(const Array& x, int64_t count) {
  const int64_t heads = x.size(-3);
  if (heads == count) return x;
  if (heads == 0 || count % heads != 0) fail(counted(count, "head"), " of queries cannot share ", heads, " of keys");
  const int64_t sharers = count / heads;
  return take(x, x.rank() - 3, Array::iota(count) / Array::ofInteger(sharers));
}

Array additiveMask(const Array& mask) {
  return mask.dtype == DType::Bool ? where(mask, Array::ofReal(0), Array::ofReal(-kInfinity)) : wide(mask);
}

Array causalMask(int64_t queries, int64_t keys, const Array& past) {
  return additiveMask(compare(diagonalNumbers(queries, keys), Relation::LessOrEqual, past));
}

Losses negativeLogLikelihood(const Array& x, const Array& targets, const MaybeArray& classWeights,
                             std::optional<int64_t> ignored) {
  requireReal(x);
  requireInteger(targets);
  requireDims(targets, joinDims({x.size(0)}, dimsBetween(x.dims, 2, x.rank())));
  const Array labels = castTo(targets, DType::I64);
  const Array isIgnored = ignored ? compare(labels, Relation::Equal, Array::ofInteger(*ignored)) : Array::ofBool(false);
  const Array classes = fillWhere(labels, isIgnored, 0);
  requireNotNegative(classes);
  const Array weights = classWeights ? take(wide(*classWeights), 0, classes) : filled(Array::ofReal(1), classes.dims);
  const Array chosen = squeeze(takeAlong(wide(x), 1, unsqueeze(classes, 1)), {1});
  return {fillWhere(-chosen * weights, isIgnored, 0), fillWhere(weights, isIgnored, 0)};
}

}  // namespace graphmatch::compute
