#include <cmath>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Datum matrixProduct(Call& call) {
  const Array a = call.tensor(0);
  return castTo(matmul(a, call.tensor(1)), a.dtype);
}

/// These do not broadcast, unlike `matmul`.
template <size_t LeftRank, size_t RightRank>
Array rankedProduct(const Array& a, const Array& b) {
  requireRank(a, LeftRank);
  requireRank(b, RightRank);
  if (LeftRank == 3 && a.dims[0] != b.dims[0]) fail("the batches of ", a.spell(), " and ", b.spell(), " differ");
  return matmul(a, b);
}

template <size_t LeftRank, size_t RightRank>
Datum plainProduct(Call& call) {
  return castTo(rankedProduct<LeftRank, RightRank>(call.tensor(0), call.tensor(1)), call.tensor(0).dtype);
}

template <size_t LeftRank, size_t RightRank>
Datum biasedProduct(Call& call) {
  const Array a = call.tensor(1);
  const Array product = rankedProduct<LeftRank, RightRank>(a, call.tensor(2));
  return castTo(addScaled(product, call.tensor("alpha"), call.tensor(0), call.tensor("beta")), a.dtype);
}

Datum linear(Call& call) {
  const Array x = call.tensor("input");
  const Array weight = call.tensor("weight");
  requireRank(weight, 1, 2);
  const Array product = matmul(x, swapAxes(weight, 0, -1));
  return castTo(scaleAndShift(product, std::nullopt, call.optionalTensor("bias")), x.dtype);
}

Datum outerProduct(Call& call) {
  const Promoted x = promote(call, {0, 1});
  requireRank(x[0], 1);
  requireRank(x[1], 1);
  return x.round(unsqueeze(x[0], 1) * x[1]);
}

Datum einsumOf(Call& call) {
  call.ignore("path");
  const Arrays operands = call.tensors("tensors");
  // PyTorch's result is i64 or not, by whether its plan has a sum of its own.
  if (!operands.empty() && !operands[0].isReal() && operands[0].dtype != DType::I64)
    failUnknown("the dtype of an einsum of narrow integers");
  const Array result = einsum(call.text("equation"), operands);
  return castTo(result, operands[0].dtype);
}

Datum attention(Call& call) {
  constexpr int64_t kZeroesHiddenRows = 205;
  if (call.real("dropout_p") != 0) failUnknown("the draws of a dropout in training");
  const Array queries = call.tensor("query");
  const auto shared = [&](const char* name) {
    requireSameDtype(queries, call.tensor(name));
    return call.flag("enable_gqa") ? repeatHeads(call.tensor(name), queries.size(-3)) : call.tensor(name);
  };
  const double scale = call.real("scale", 1 / std::sqrt(static_cast<double>(queries.size(-1))));
  Array scores = wide(matmul(queries, swapAxes(shared("key"), -2, -1))) * scale;
  if (call.has("attn_mask")) scores = scaleAndShift(scores, std::nullopt, additiveMask(call.tensor("attn_mask")));
  if (call.flag("is_causal")) scores = scores + causalMask(scores.size(-2), scores.size(-1), Array::ofInteger(0));
  const size_t last = scores.rank() - 1;
  const Array weights = call.version() >= kZeroesHiddenRows ? softmaxOrZeros(scores, last) : softmax(scores, {last});
  return castTo(matmul(weights, wide(shared("value"))), queries.dtype);
}

/// From each row of `a` to each row of `b`.
Array distances(const Array& a, const Array& b, double order) {
  requireReal(a);
  const Array differences = unsqueeze(wide(a), axisIn(-1, a.rank())) - unsqueeze(wide(b), axisIn(-2, b.rank()));
  const Axes last = {differences.rank() - 1};
  return castTo(squeeze(norm(differences, last, order), last), a.dtype);
}

Datum crossDistances(Call& call) {
  call.ignore("compute_mode");
  return distances(call.tensor(0), call.tensor(1), call.real("p"));
}

Datum pairDistances(Call& call) {
  const Array x = call.tensor(0);
  requireRank(x, 2);
  const Array pairs = nonzero(compare(diagonalNumbers(x.dims[0], x.dims[0]), Relation::Greater, 0));
  return gather(distances(x, x, call.real("p")), unstack(pairs, 1));
}

Datum tensorProduct(Call& call) {
  const Array a = call.tensor(0);
  const Array b = call.tensor(1);
  requireSameDtype(a, b);
  Axes orderOfA = otherAxes(dimsOf(call, a, "dims_self"), a.rank());
  const size_t keptOfA = orderOfA.size();
  const Axes keptOfB = otherAxes(dimsOf(call, b, "dims_other"), b.rank());
  Axes orderOfB;
  for (const int64_t axis : call.integers("dims_self")) orderOfA.push_back(axisIn(axis, a.rank()));
  for (const int64_t axis : call.integers("dims_other")) orderOfB.push_back(axisIn(axis, b.rank()));
  const size_t summed = orderOfB.size();
  orderOfB.insert(orderOfB.end(), keptOfB.begin(), keptOfB.end());
  const Array left = permute(a, orderOfA);
  const Array right = permute(b, orderOfB);
  if (dimsBetween(left.dims, keptOfA, a.rank()) != dimsBetween(right.dims, 0, summed))
    failUnknown("a tensordot over axes of different sizes");
  const auto asMatrix = [](const Array& x, size_t rows) { return flatten(flatten(x, rows, x.rank()), 0, rows); };
  const Dims dims = joinDims(dimsBetween(left.dims, 0, keptOfA), dimsBetween(right.dims, summed, b.rank()));
  return castTo(reshape(matmul(asMatrix(left, keptOfA), asMatrix(right, summed)), dims), a.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kProducts[] = {
    {"matmul", matrixProduct},
    {"dot", plainProduct<1, 1>},
    {"mv", plainProduct<2, 1>},
    {"mm", plainProduct<2, 2>},
    {"bmm", plainProduct<3, 3>},
    {"addmv", biasedProduct<2, 1>},
    {"addmm", biasedProduct<2, 2>},
    {"baddbmm", biasedProduct<3, 3>},
    {"linear", linear},
    {"outer", outerProduct},
    {"einsum", einsumOf},
    {"tensordot", tensorProduct},
    {"scaled_dot_product_attention", attention},
    {"cdist _cdist_forward", crossDistances},
    {"pdist _pdist_forward", pairDistances},
};

}  // namespace

KernelRows productKernels() { return kProducts; }

}  // namespace graphmatch::compute::aten
