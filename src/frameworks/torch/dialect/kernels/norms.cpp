#include <algorithm>
#include <limits>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// Statistics have the dtype of the parameters, which may be f32 beside a half-precision input.
DType statisticsDtype(Call& call) {
  for (const char* name : {"weight", "bias", "running_mean"}) {
    if (call.has(name)) return call.tensor(name).dtype;
  }
  return call.tensor("input").dtype;
}

Datum withStatistics(Call& call, const Array& y, const Array& mean, const Array& inverseDeviation) {
  const DType dtype = statisticsDtype(call);
  return Datum::several({castTo(y, call.tensor("input").dtype), castTo(mean, dtype), castTo(inverseDeviation, dtype)});
}

Array withChannelParameters(Call& call, const Array& x) {
  return scaleChannels(x, call.optionalTensor("weight"), call.optionalTensor("bias"));
}

Axes normalisedAxes(Call& call, const Array& x) {
  const Dims sizes = call.integers("normalized_shape");
  const size_t first = x.rank() - std::min(sizes.size(), x.rank());
  requireDims(x, joinDims(dimsBetween(x.dims, 0, first), sizes));
  return axesBetween(first, x.rank());
}

Datum layerNorm(Call& call) {
  const Array x = call.tensor("input");
  const Standardised y = standardise(x, normalisedAxes(call, x), call.real("eps"));
  return withStatistics(call, scaleAndShift(y.values, call.optionalTensor("weight"), call.optionalTensor("bias")),
                        y.mean, y.inverseDeviation);
}

Datum rmsNorm(Call& call) {
  const Array x = call.tensor("input");
  const double smallest =
      x.dtype == DType::F64 ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  const Array y = rmsNormalise(x, normalisedAxes(call, x), call.real("eps", smallest));
  return castTo(scaleAndShift(y, call.optionalTensor("weight"), std::nullopt), x.dtype);
}

int64_t groupsOf(Call& call) {
  call.ignore("N C HxW");
  return call.integer(call.has("group") ? "group" : "num_groups");
}

Datum groupNorm(Call& call) {
  const Standardised y = standardiseGroups(call.tensor("input"), groupsOf(call), call.real("eps"));
  return withStatistics(call, withChannelParameters(call, y.values), y.mean, y.inverseDeviation);
}

/// The running statistic `name` after a step of training, averaged over the batch if `current` still has one.
Array updatedStatistic(Call& call, const char* name, const Array& current) {
  const Array running = call.tensor(name);
  const double momentum = call.real("momentum");
  return castTo(wide(running) * (1 - momentum) + reshape(mean(current, {0}), running.dims) * momentum, running.dtype);
}

/// Over the batch and the spatial axes, or for an instance norm over the latter alone.
Datum batchNorm(Call& call) {
  const Array x = call.tensor("input");
  const double epsilon = call.real("eps");
  call.ignore("momentum running_mean running_var");
  if (!call.flag("training") && !call.flag("use_input_stats")) {
    const Standardised y =
        standardise(x, perChannel(call.tensor("running_mean"), x), perChannel(call.tensor("running_var"), x), epsilon);
    const Array nothing = Array::zeros(DType::F64, {0});
    Datum results = withStatistics(call, withChannelParameters(call, y.values), nothing, nothing);
    results.items.insert(results.items.end(), {call.datum("running_mean"), call.datum("running_var")});
    return results;
  }
  const Axes axes = call.has("use_input_stats") ? axesBetween(2, x.rank()) : otherAxes({1}, x.rank());
  const Standardised y = standardise(x, axes, epsilon);
  Datum results = withStatistics(call, withChannelParameters(call, y.values), flatten(y.mean, 0, x.rank()),
                                 flatten(y.inverseDeviation, 0, x.rank()));
  for (const auto& [name, current] :
       {std::pair("running_mean", y.mean), std::pair("running_var", variance(x, axes, 1))}) {
    if (!call.has(name)) continue;
    results.items.emplace_back(updatedStatistic(call, name, current));
    if (!nameOfCall(call).ends_with("functional")) assign(call.tensor(name), results.items.back().array);
  }
  return results;
}

/// The gradients of a norm's input, weight and bias. Each of the arrays broadcasts against `x`.
struct NormGradients {
  Array x;
  Array gradient;
  Array mean;
  Array inverseDeviation;
  MaybeArray weight;

  Datum of(Call& call, const Axes& normalised, const Axes& shared, const Dims& parameterDims) const {
    const Array standard = (wide(x) - wide(mean)) * wide(inverseDeviation);
    const Array scaled = scaleAndShift(wide(gradient), weight, std::nullopt);
    const Array ofInput =
        (scaled - compute::mean(scaled, normalised) - standard * compute::mean(scaled * standard, normalised)) *
        wide(inverseDeviation);
    const auto ofParameter = [&](const Array& terms) {
      return castTo(reshape(sum(terms, shared), parameterDims), statisticsDtype(call));
    };
    Data results = {castTo(reshape(ofInput, call.tensor("input").dims), x.dtype),
                    ofParameter(wide(gradient) * standard), ofParameter(wide(gradient))};
    const Dims isWanted = call.integers("output_mask");
    for (size_t i = 0; i < std::min(isWanted.size(), results.size()); ++i) {
      if (isWanted[i] == 0) results[i] = Datum();
    }
    return Datum::several(results);
  }
};

Datum layerNormGradients(Call& call) {
  call.ignore("bias");
  const Array x = call.tensor("input");
  const Axes axes = normalisedAxes(call, x);
  const auto statistic = [&](const char* name) {
    return withTrailingAxes(reshape(call.tensor(name), dimsBetween(x.dims, 0, x.rank() - axes.size())), x.rank());
  };
  const NormGradients gradients{x, call.tensor("grad_out"), statistic("mean"), statistic("rstd"),
                                call.optionalTensor("weight")};
  return gradients.of(call, axes, otherAxes(axes, x.rank()), call.integers("normalized_shape"));
}

Datum groupNormGradients(Call& call) {
  const Array x = call.tensor("input");
  const Dims channels = completeDims({x.size(1)}, {groupsOf(call), -1});
  const auto grouped = [&](const Array& whole) { return unflatten(flatten(whole, 2, whole.rank()), 1, channels); };
  NormGradients gradients{grouped(x), grouped(call.tensor("grad_out")), withTrailingAxes(call.tensor("mean"), 4),
                          withTrailingAxes(call.tensor("rstd"), 4)};
  if (call.has("weight")) gradients.weight = reshape(call.tensor("weight"), joinDims(channels, {1}));
  return gradients.of(call, {2, 3}, {0, 3}, {x.dims[1]});
}

/// A `dim` of -1 means the norm of the whole.
Datum weightNorm(Call& call) {
  const Array v = call.tensor("v");
  const Axes axes = call.integer("dim") == -1 ? axesBetween(0, v.rank()) : otherAxes({dimOf(call, v)}, v.rank());
  return castTo(wide(v) * wide(call.tensor("g")) / norm(v, axes, 2), v.dtype);
}

Datum cosineSimilarity(Call& call) {
  const Promoted x = promote(call, {"x1", "x2"}, Integers::BecomeFloats);
  const Array products = x[0] * x[1];
  const Axes axes = dimsOf(call, products);
  const auto length = [&](const Array& side) {
    return clamp(norm(broadcastTo(side, products.dims), axes, 2), call.real("eps"), kInfinity);
  };
  return x.round(squeeze(sum(products, axes) / length(x[0]) / length(x[1]), axes));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kNorms[] = {
    {"layer_norm native_layer_norm", layerNorm},
    {"rms_norm", rmsNorm},
    {"_weight_norm", weightNorm},
    {"cosine_similarity", cosineSimilarity},
    {"group_norm native_group_norm", groupNorm},
    {"batch_norm instance_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit.no_stats "
     "_native_batch_norm_legit_no_training _native_batch_norm_legit_functional",
     batchNorm},
    {"native_layer_norm_backward", layerNormGradients},
    {"native_group_norm_backward", groupNormGradients},
};

}  // namespace

KernelRows normKernels() { return kNorms; }

}  // namespace graphmatch::compute::aten
