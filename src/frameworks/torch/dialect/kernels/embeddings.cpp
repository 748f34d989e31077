#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Datum embedding(Call& call) {
  call.ignore("padding_idx scale_grad_by_freq sparse");
  return take(call.tensor("weight"), 0, forwardIndices(call, "indices"));
}

Datum embeddingGradient(Call& call) {
  const Array gradient = call.tensor("grad_output");
  const Array indices = reshape(forwardIndices(call, "indices"), {call.tensor("indices").count()});
  const Array table = Array::zeros(DType::F64, {call.integer("num_weights"), gradient.size(-1)});
  const Array isPadding = compare(indices, Relation::Equal, call.real("padding_idx"));
  const Array rows =
      fillWhere(reshape(wide(gradient), {indices.count(), gradient.size(-1)}), unsqueeze(isPadding, 1), 0);
  const Coordinates places = pickedAlong(table, {0}, {indices}, 0);
  Array sums = scatter(table, places, rows, kAdd);
  if (call.flag("scale_grad_by_freq"))
    sums = sums / clamp(scatter(table, places, Array::ofReal(1), kAdd), 1, kInfinity);
  return castTo(sums, gradient.dtype);
}

/// Its further results are scratch for the backward pass, whose sizes PyTorch does not fix.
Datum embeddingBag(Call& call) {
  enum Mode : uint8_t { Sum, Mean, Max };
  call.ignore("scale_grad_by_freq sparse");
  for (const Value* scratch : call.node().results().subspan(std::min<size_t>(1, call.node().results().size()))) {
    if (scratch->useCount() > 0) failUnknown("the further results of an embedding bag");
  }
  const Array table = call.tensor("weight");
  const Array indices = forwardIndices(call, "indices");
  requireRank(table, 2);
  requireRank(indices, 1);
  const int64_t mode = call.integer("mode");
  // The public operator counts from the end, and the inner ones take -1 for no padding.
  const bool mayCountFromEnd = call.has("padding_idx") && !nameOfCall(call).starts_with('_');
  double padding = call.real("padding_idx", -1);
  if (mayCountFromEnd && padding < 0) padding += static_cast<double>(table.dims[0]);
  const Array weights = wide(call.optionalTensor("per_sample_weights").value_or(Array::ofReal(1)));
  const Array rows = wide(take(table, 0, indices)) * withTrailingAxes(weights, 2);
  Dims bounds = call.integers("offsets");
  if (!call.flag("include_last_offset")) bounds.push_back(indices.count());
  const Array bags = Array::zeros(DType::F64, {std::ssize(bounds) - 1, table.dims[1]});
  for (int64_t bag = 0; bag < bags.dims[0]; ++bag) {
    const Stretch own{bounds[bag], addSizes(bounds[bag + 1], -addSizes(bounds[bag], 0))};
    const Array kept = squeeze(nonzero(compare(slice(indices, 0, own), Relation::Unequal, padding)), {1});
    const Array members = take(slice(rows, 0, own), 0, kept);
    if (kept.count() == 0) continue;
    assign(slice(bags, 0, {bag, 1}),
           mode == Mean ? mean(members, {0}) : reduce(mode == Max ? Reduction::Maximum : Reduction::Sum, members, {0}));
  }
  return Datum::several({castTo(bags, table.dtype), {}, {}, {}});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kEmbeddings[] = {
    {"embedding", embedding},
    {"embedding_dense_backward", embeddingGradient},
    {"_embedding_bag _embedding_bag_forward_only embedding_bag embedding_bag.padding_idx", embeddingBag},
};

}  // namespace

KernelRows embeddingKernels() { return kEmbeddings; }

}  // namespace graphmatch::compute::aten
