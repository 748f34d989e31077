#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

Array transposedIf(bool isTransposed, const Array& x) { return isTransposed && x.rank() > 1 ? swapAxes(x, -1, -2) : x; }

Array productOf(Call& call) {
  return matmul(transposedIf(call.flag("transA"), call.tensor(0)), transposedIf(call.flag("transB"), call.tensor(1)));
}

Datum matrixProduct(Call& call) {
  const Array product = productOf(call);
  return castTo(call.has("alpha") ? wide(product) * call.real("alpha") : product, call.tensor(0).dtype);
}

Datum gemm(Call& call) {
  call.ignore("broadcast");
  requireRank(call.tensor(0), 2);
  requireRank(call.tensor(1), 2);
  const Array product = productOf(call);
  const bool isScaled = call.real("alpha") != 1 || call.real("beta") != 1;
  const Array y = addScaled(isScaled ? wide(product) : product, call.tensor("alpha"), call.optionalTensor("C"),
                            call.tensor("beta"));
  return castTo(y, call.tensor(0).dtype);
}

Datum einsumOf(Call& call) {
  const Arrays operands = call.tensors(0);
  const Array result = einsum(call.text("equation"), operands);
  return castTo(result, operands[0].dtype);
}

Array hardmax(const Array& x, const Axes& axes) {
  const size_t axis = axes[0];
  return compare(argExtreme(Reduction::Maximum, x, axis), Relation::Equal,
                 alongAxis(Array::iota(x.dims[axis]), axis, x.rank()));
}

/// Before opset 13, all axes from `axis` on count as one.
template <Array (*Normalise)(const Array&, const Axes&)>
Datum softmaxLike(Call& call) {
  constexpr int64_t kHasOneAxis = 13;
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  const Array rows = call.version() < kHasOneAxis ? flatten(x, axis, x.rank()) : x;
  return castTo(reshape(Normalise(rows, {axis}), x.dims), x.dtype);
}

Datum batchNorm(Call& call) {
  const Array x = call.tensor(0).rank() == 1 ? unsqueeze(call.tensor(0), 1) : call.tensor(0);
  const bool isSpatial = call.flag("spatial", true);
  const auto spread = [&](int input) { return isSpatial ? perChannel(call.tensor(input), x) : call.tensor(input); };
  const auto normalised = [&](const Array& mean, const Array& variance) {
    const Array y = scaleAndShift(standardise(x, mean, variance, call.real("epsilon")).values, spread(1), spread(2));
    return castTo(reshape(y, call.tensor(0).dims), x.dtype);
  };
  const double momentum = call.real("momentum");
  if (!call.flag("training_mode")) {
    if (call.wants(1) || !call.flag("is_test", true)) failUnknown("training before opset 14");
    return normalised(spread(3), spread(4));
  }
  const Axes axes = otherAxes({1}, x.rank());
  const auto updated = [&](int input, const Array& current) {
    const Array running = call.tensor(input);
    return castTo(wide(running) * momentum + reshape(current, running.dims) * (1 - momentum), running.dtype);
  };
  const Array batchMean = mean(x, axes);
  const Array batchVariance = variance(x, axes);
  return Datum::several({normalised(batchMean, batchVariance), updated(3, batchMean), updated(4, batchVariance)});
}

Datum groupNorm(Call& call) {
  const Array x = call.tensor(0);
  const Array y = standardiseGroups(x, call.integer("num_groups", x.size(1)), call.real("epsilon")).values;
  return castTo(scaleChannels(y, call.tensor(1), call.tensor(2)), x.dtype);
}

Datum layerNorm(Call& call) {
  const Array x = call.tensor(0);
  const Standardised y = standardise(x, axesBetween(axisOf(call, x), x.rank()), call.real("epsilon"));
  const DType stashed = dtypeOf(call, "stash_type", DType::F32);
  return Datum::several({castTo(scaleAndShift(y.values, call.tensor(1), call.optionalTensor(2)), x.dtype),
                         castTo(y.mean, stashed), castTo(y.inverseDeviation, stashed)});
}

Datum rmsNorm(Call& call) {
  const Array x = call.tensor(0);
  const Array y = rmsNormalise(x, axesBetween(axisOf(call, x), x.rank()), call.real("epsilon"));
  return castTo(scaleAndShift(y, call.tensor(1), std::nullopt), call.tensor(1).dtype);
}

Datum meanVarianceNorm(Call& call) {
  constexpr double kEpsilon = 1e-9;
  const Array x = call.tensor(0);
  const Axes axes = axesOf(call, x);
  return castTo((wide(x) - mean(x, axes)) / (map(kSqrt, variance(x, axes)) + kEpsilon), x.dtype);
}

Datum lpNorm(Call& call) {
  const Array x = call.tensor(0);
  const Array length = norm(x, {axisOf(call, x)}, call.real("p"));
  return castTo(fillWhere(wide(x) / length, compare(length, Relation::Equal, 0), 0), x.dtype);
}

Array likelihoodLoss(Call& call, const Array& logProbabilities) {
  const std::optional<int64_t> ignored =
      call.has("ignore_index") ? std::optional(call.integer("ignore_index")) : std::nullopt;
  const Losses losses = negativeLogLikelihood(logProbabilities, call.tensor(1), call.optionalTensor(2), ignored);
  if (call.text("reduction") == "none") return losses.values;
  const Axes all = axesBetween(0, losses.values.rank());
  const Array total = sum(losses.values, all);
  const bool averages = choose<bool>(call, "reduction", {{"sum", false}, {"mean", true}});
  return squeeze(averages ? total / sum(losses.weights, all) : total, all);
}

Datum crossEntropyLoss(Call& call) {
  const Array scores = call.tensor(0);
  const Array logProbabilities = logSoftmax(scores, {1});
  return Datum::several(
      {castTo(likelihoodLoss(call, logProbabilities), scores.dtype), castTo(logProbabilities, scores.dtype)});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLayers[] = {
    {"MatMul com.microsoft.FusedMatMul", matrixProduct},
    {"Gemm", gemm},
    {"Einsum", einsumOf},
    {"Softmax", softmaxLike<softmax>},
    {"LogSoftmax", softmaxLike<logSoftmax>},
    {"Hardmax", softmaxLike<hardmax>},
    {"BatchNormalization", batchNorm},
    {"GroupNormalization InstanceNormalization", groupNorm},
    {"LayerNormalization", layerNorm},
    {"RMSNormalization", rmsNorm},
    {"MeanVarianceNormalization", meanVarianceNorm},
    {"LpNormalization", lpNorm},
    {"NegativeLogLikelihoodLoss",
     [](Call& call) -> Datum { return castTo(likelihoodLoss(call, call.tensor(0)), call.tensor(0).dtype); }},
    {"SoftmaxCrossEntropyLoss", crossEntropyLoss},
};

}  // namespace

KernelRows layerKernels() { return kLayers; }

}  // namespace graphmatch::compute::onnx
