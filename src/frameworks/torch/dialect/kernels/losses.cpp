#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// PyTorch's numbers for the argument `reduction`.
enum LossReduction : uint8_t { Each, Average, Total };

Array reducedLoss(Call& call, const Losses& losses, DType dtype) {
  const int64_t reduction = call.integer("reduction");
  if (reduction == Each) return castTo(losses.values, dtype);
  const Axes all = axesBetween(0, losses.values.rank());
  const Array total = sum(losses.values, all);
  return castTo(squeeze(reduction == Average ? total / sum(losses.weights, all) : total, all), dtype);
}

template <int Order>
Datum distanceLoss(Call& call) {
  const Promoted x = promote(call, {0, 1});
  const Array losses = map(kPower, map(kAbs, x[0] - x[1]), Array::ofReal(Order));
  return reducedLoss(call, {losses, broadcastTo(Array::ofReal(1), losses.dims)}, x.dtype);
}

Datum classLoss(Call& call) {
  const Array given = call.tensor(0);
  const Array targets = call.tensor("target");
  if (targets.isReal()) failUnknown("targets that are probabilities");
  const bool isBatched = given.rank() > 1;
  const Array x = isBatched ? given : unsqueeze(given, 0);
  const Array logProbabilities = nameOfCall(call) == "cross_entropy_loss" ? logSoftmax(x, {1}) : x;
  const Losses losses = negativeLogLikelihood(logProbabilities, isBatched ? targets : reshape(targets, {1}),
                                              call.optionalTensor("weight"), call.integer("ignore_index"));
  const Array loss = reducedLoss(call, losses, given.dtype);
  return isBatched ? loss : reshape(loss, {});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kLosses[] = {
    {"l1_loss", distanceLoss<1>},
    {"mse_loss", distanceLoss<2>},
    {"nll_loss nll_loss_nd cross_entropy_loss", classLoss},
};

}  // namespace

KernelRows lossKernels() { return kLosses; }

}  // namespace graphmatch::compute::aten
