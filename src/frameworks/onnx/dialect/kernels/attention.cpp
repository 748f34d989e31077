#include <algorithm>
#include <cmath>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

/// `[batch, heads, length, features]`, from that or from `[batch, length, heads * features]`.
Array withHeads(Call& call, const Array& x, const char* headCount) {
  call.ignore(headCount);
  requireRank(x, 3, 4);
  return x.rank() == 4 ? x : swapAxes(unflatten(x, 2, {call.integer(headCount), -1}), 1, 2);
}

/// Undoes `withHeads`, for an operand that had `rank`.
Array withRank(const Array& x, size_t rank) { return rank == 4 ? x : flatten(swapAxes(x, 1, 2), 2, 4); }

Array withPast(Call& call, int input, const char* past) {
  const Array present = withHeads(call, call.tensor(input), "kv_num_heads");
  return call.has(past) ? concat({call.tensor(past), present}, 2) : present;
}

Array withMasks(Call& call, const Array& scores) {
  const int64_t keys = scores.size(-1);
  Array masked = scores;
  if (call.has("attn_mask")) {
    const Array mask = additiveMask(call.tensor("attn_mask"));
    Dims missing(mask.rank());
    missing[axisIn(-1, mask.rank())] = std::max<int64_t>(keys - mask.size(-1), 0);
    masked = scaleAndShift(masked, std::nullopt,
                           pad(mask, Dims(mask.rank()), missing, Padding::Constant, Array::ofReal(-kInfinity)));
  }
  if (call.flag("is_causal")) {
    const int64_t past = call.has("past_key") ? call.tensor("past_key").size(2) : 0;
    masked = masked + causalMask(scores.size(-2), keys, Array::ofInteger(past));
  }
  if (!call.has("nonpad_kv_seqlen")) return masked;
  return masked +
         additiveMask(compare(Array::iota(keys), Relation::Less, alongAxis(call.tensor("nonpad_kv_seqlen"), 0, 4)));
}

Datum attention(Call& call) {
  call.ignore("softmax_precision");
  const Array given = call.tensor(0);
  const Array queries = withHeads(call, given, "q_num_heads");
  const Array keys = withPast(call, 1, "past_key");
  const Array values = withPast(call, 2, "past_value");
  const int64_t heads = queries.dims[1];
  const double scale = call.real("scale", 1 / std::sqrt(static_cast<double>(queries.dims[3])));
  const double cap = call.real("softcap");

  Arrays stages = {wide(matmul(queries, swapAxes(repeatHeads(keys, heads), 2, 3))) * scale};
  stages.push_back(cap > 0 ? map(kTanh, stages.back() / cap) * cap : stages.back());
  stages.push_back(withMasks(call, stages.back()));
  stages.push_back(softmax(stages.back(), {3}));
  const Array y = withRank(matmul(stages.back(), wide(repeatHeads(values, heads))), given.rank());
  const Array& shown = stages[indexIn(call.integer("qk_matmul_output_mode"), std::ssize(stages))];
  return Datum::several({castTo(y, given.dtype), keys, values, call.wants(3) ? castTo(shown, given.dtype) : Datum()});
}

Datum rotaryEmbedding(Call& call) {
  const Array given = call.tensor(0);
  const Array x = wide(withHeads(call, given, "num_heads"));
  const int64_t turned = call.integer("rotary_embedding_dim") == 0 ? x.dims[3] : call.integer("rotary_embedding_dim");
  const auto angles = [&](int input) {
    const Array cache = wide(call.tensor(input));
    const Array byPosition = call.has("position_ids") ? take(cache, 0, call.tensor("position_ids")) : cache;
    return unsqueeze(slice(byPosition, 2, {0, turned / 2}), 1);
  };
  const Array cosines = angles(1);
  const Array sines = angles(2);
  const Arrays parts = splitBySizes(x, 3, {turned, addSizes(x.dims[3], -addSizes(turned, 0))});
  const bool isInterleaved = call.flag("interleaved");
  const int64_t pairAxis = isInterleaved ? 4 : 3;
  const Arrays halves = unstack(unflatten(parts[0], 3, isInterleaved ? Dims{-1, 2} : Dims{2, -1}), pairAxis);
  const Array pairs =
      stack({cosines * halves[0] - sines * halves[1], sines * halves[0] + cosines * halves[1]}, pairAxis);
  return castTo(withRank(concat({flatten(pairs, 3, 5), parts[1]}, 3), given.rank()), given.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kAttention[] = {
    {"Attention", attention},
    {"RotaryEmbedding", rotaryEmbedding},
};

}  // namespace

KernelRows attentionKernels() { return kAttention; }

}  // namespace graphmatch::compute::onnx
