// Attention and the normalisations around it, also as ONNX Runtime's own operators.

#include <algorithm>

#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

void inferLayerNormalization(const Call& call) {
  inferSameShape(call);
  Sizes reduced = call.shape(0);
  const auto axis = static_cast<ptrdiff_t>(axisIn(call.integer("axis", -1), reduced.size()));
  std::fill(reduced.begin() + axis, reduced.end(), 1);
  for (Facts& statistics : call.results().subspan(1)) statistics = {call.dtype("stash_type", DType::F32), reduced};
}

// ONNX Runtime gives the result the dtype of the scale, and ONNX's own operator that of the input.
void inferVendorNormalization(const Call& call) {
  inferSameShape(call);
  if (call.in(0).dtype == call.in(1).dtype) call.out().dtype = call.in(0).dtype;
}

void inferSkipNormalization(const Call& call) {
  constexpr size_t kSum = 3;
  inferSameShape(call);
  call.out(kSum).shape = call.in(0).shape;
}

void inferEmbedding(const Call& call) {
  const Sizes ids = call.in(0).shape.value_or(Sizes(2));
  const Sizes words = call.in(2).shape.value_or(Sizes(2));
  need(ids.size() == 2 && words.size() == 2);
  call.out().shape = {ids[0], ids[1], words[1]};
  call.out(1).shape = {ids[0]};
  call.out(2).shape = call.out().shape;
}

/// The first input's shape, with `features` as its last size.
void setFeatures(const Call& call, const Size& features) {
  Sizes shape = call.shape(0);
  need(!shape.empty());
  shape.back() = features;
  call.out().shape = std::move(shape);
}

/// An operand as batch, heads, positions and features. With three axes, it has its heads among the features.
Sizes byHeads(const Call& call, size_t input, std::string_view headCount) {
  const Sizes& shape = call.shape(input);
  if (shape.size() == 4) return shape;
  need(shape.size() == 3);
  const Size heads = call.integer(headCount);
  return {shape[0], heads, shape[1], quotient(shape[2], heads)};
}

void inferAttention(const Call& call) {
  constexpr size_t kPastKeys = 4;
  const Sizes queries = byHeads(call, 0, "q_num_heads");
  Sizes values = byHeads(call, 2, "kv_num_heads");
  setFeatures(call, call.shape(0).size() == 3 ? queries[1] * values[3] : values[3]);
  Sizes keys = byHeads(call, 1, "kv_num_heads");
  if (call.has(kPastKeys)) keys[2] = keys[2] + byHeads(call, kPastKeys, "kv_num_heads")[2];
  values[2] = keys[2];
  call.out(1).shape = keys;
  call.out(2).shape = values;
  call.out(3).shape = {queries[0], queries[1], queries[2], keys[2]};
}

void inferLinearAttention(const Call& call) {
  const Sizes queries = byHeads(call, 0, "q_num_heads");
  const Sizes values = byHeads(call, 2, "kv_num_heads");
  call.out().shape = {queries[0], queries[2], queries[1] * values[3]};
  if (!call.has(3)) call.out(1).dtype = call.in(0).dtype;
  call.out(1).shape = {queries[0], values[1], queries[3], values[3]};
}

void inferCausalConv(const Call& call) {
  inferSameShape(call);
  const Sizes& weights = call.shape(1);
  need(call.shape(0).size() == 3 && weights.size() == 3);
  call.out(1).shape = {call.shape(0)[0], weights[0], weights[2] - 1};
}

void inferProjectedAttention(const Call& call) {
  const std::vector<int64_t> sizes = call.integers("qkv_hidden_sizes", {});
  const Sizes weights = call.in(1).shape.value_or(Sizes(2));
  need(weights.size() == 2);
  setFeatures(call, sizes.empty() ? quotient(weights[1], 3) : sizes.back());
}

void inferMultiHeadAttention(const Call& call) {
  need(call.shape(0).size() == 3);
  const Sizes values = byHeads(call, 2, "num_heads");
  setFeatures(call, call.shape(2).size() == 3 ? call.shape(2)[2] : values[1] * values[3]);
}

/// Without keys, the first input holds the queries, the keys and the values.
void inferGroupQueryAttention(const Call& call) {
  if (call.has(1)) return inferSameShape(call);
  need(call.shape(0).size() == 3);
  const Size heads = call.integer("num_heads");
  setFeatures(call, quotient(call.shape(0)[2], heads + Size(call.integer("kv_num_heads")) * 2) * heads);
}

void inferQuantizedProduct(const Call& call) { setFeatures(call, call.integer("N")); }

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kTransformerRules[] = {
    {"Attention", inferAttention},
    {"CausalConvWithState", inferCausalConv},
    {"LayerNormalization", inferLayerNormalization},
    {"LinearAttention", inferLinearAttention},
    {"RMSNormalization RotaryEmbedding com.microsoft.BiasGelu com.microsoft.FastGelu com.microsoft.RotaryEmbedding",
     inferSameShape},
    {"com.microsoft.Attention", inferProjectedAttention},
    {"com.microsoft.EmbedLayerNormalization", inferEmbedding},
    {"com.microsoft.GroupQueryAttention", inferGroupQueryAttention},
    {"com.microsoft.MatMulNBits", inferQuantizedProduct},
    {"com.microsoft.MultiHeadAttention", inferMultiHeadAttention},
    {"com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization", inferSkipNormalization},
};

}  // namespace

Rule ruleOutsideOpset(std::string_view op) {
  return op == "LayerNormalization" || op == "SimplifiedLayerNormalization" ? inferVendorNormalization : nullptr;
}

RuleRows transformerRules() { return kTransformerRules; }

}  // namespace graphmatch::onnx::inference
