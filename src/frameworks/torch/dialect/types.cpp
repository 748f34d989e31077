#include "frameworks/torch/dialect/types.h"

#include <algorithm>

#include "base/word_list.h"
#include "frameworks/torch/dialect/autocast.h"
#include "frameworks/torch/dialect/type_rules.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

/// How the type of an operator's one, newly allocated result follows from its arguments. A null part cannot tell.
struct TypeRule {
  DType (*dtype)(Call& call) = nullptr;
  MaybeSizes (*sizes)(Call& call) = nullptr;
  Geometry (*strides)(Call& call, const Sizes& sizes) = unknownStrides;
};

/// For the operators that PyTorch tags as pointwise and that have no row below.
constexpr TypeRule kPointwise = {promotedFloatDtype, broadcastSizes, elementwiseStrides};

// A row for one overload goes before that for its name.
// tests/interop/test_aten_types.py compares every operator here with PyTorch.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr std::pair<std::string_view, TypeRule> kTypeRules[] = {
    {"add sub mul neg relu maximum minimum clamp clamp_min clamp_max clip where bitwise_and bitwise_or bitwise_xor "
     "bitwise_not",
     {promotedDtype, broadcastSizes, elementwiseStrides}},
    {"eq ne lt le gt ge isnan logical_and logical_or logical_not logical_xor signbit isposinf isneginf",
     {boolDtype, broadcastSizes, elementwiseStrides}},
    {"sqrt rsqrt reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh "
     "acosh atanh sigmoid erf erfc erfinv true_divide",
     {inexactDtype, broadcastSizes, elementwiseStrides}},
    {"div", {quotientDtype, broadcastSizes, elementwiseStrides}},
    {"square pow floor ceil round trunc sign remainder fmod", {promotedRealDtype, broadcastSizes, elementwiseStrides}},
    {"abs", {magnitudeDtype, broadcastSizes, elementwiseStrides}},
    {"floor_divide", {promotedRealDtype, broadcastSizes, rowMajorLikeOperands}},
    {"isinf isfinite", {boolDtype, broadcastSizes, rowMajorLikeOperands}},
    {"rsub", {promotedDtype, broadcastSizes, rowMajorLikeOperands}},
    {"float_power ldexp", {nullptr, broadcastSizes, rowMajorLikeOperands}},
    {"aten.where.default", {}},
    {"aten.max.other aten.min.other", kPointwise},
    {"aten.pow.Scalar angle conj_physical mvlgamma rrelu threshold_backward",
     {promotedFloatDtype, broadcastSizes, rowMajorLikeOperands}},
    {"hardswish", kPointwise},
    {"masked_fill", {firstDtype, broadcastSizes, alwaysRowMajor}},

    {"clone _to_copy zeros_like ones_like full_like", {firstDtype, firstSizes, copyStrides}},
    {"contiguous to type_as", {firstDtype, firstSizes, conversionStrides}},

    {"softmax _softmax log_softmax _log_softmax layer_norm", {firstDtype, firstSizes, alwaysRowMajor}},
    {"rms_norm group_norm batch_norm instance_norm prelu dropout tril triu flip roll",
     {firstDtype, firstSizes, rowMajorLikeOperands}},
    {"amax amin mean", {firstDtype, reducedSizes, alwaysRowMajor}},
    {"sum", {accumulatedDtype, reducedSizes, alwaysRowMajor}},
    {"var std", {firstRealDtype, reducedSizes, alwaysRowMajor}},
    {"prod", {accumulatedDtype, reducedSizes, rowMajorLikeOperands}},
    {"cumsum", {accumulatedDtype, firstSizes, rowMajorLikeOperands}},
    {"logsumexp", {inexactDtype, reducedSizes, rowMajorLikeOperands}},
    {"linalg_vector_norm", {firstRealDtype, reducedSizes, rowMajorLikeOperands}},
    {"argmax argmin", {indexDtype, reducedSizes, rowMajorLikeOperands}},
    {"any all", {truthDtype, truthSizes, rowMajorLikeOperands}},
    {"max min", {firstDtype, reducedSizes, rowMajorLikeOperands}},

    {"linear matmul mm bmm addmm baddbmm", {firstDtype, productSizes, alwaysRowMajor}},
    {"scaled_dot_product_attention", {firstDtype, attentionSizes, unknownStrides}},
    {"conv1d conv2d conv3d convolution conv_transpose1d conv_transpose2d conv_transpose3d",
     {firstDtype, convolvedSizes, convolutionStrides}},

    {"cat concat concatenate", {promotedDtype, concatenatedSizes, concatenationStrides}},
    {"stack", {promotedDtype, stackedSizes, stackStrides}},
    {"pad constant_pad_nd reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d "
     "replication_pad3d",
     {firstDtype, paddedSizes, paddingStrides}},
    {"repeat", {firstDtype, repeatedSizes, alwaysRowMajor}},

    {"embedding", {firstDtype, embeddedSizes, alwaysRowMajor}},
    {"gather", {firstDtype, gatheredSizes, rowMajorLikeOperands}},
    {"index_select", {firstDtype, indexSelectSizes, rowMajorLikeOperands}},
    {"max_pool1d max_pool2d max_pool3d max_pool2d_with_indices avg_pool1d avg_pool2d avg_pool3d",
     {firstDtype, pooledSizes, rowMajorLikeOperands}},
    {"adaptive_avg_pool1d adaptive_avg_pool2d _adaptive_avg_pool2d",
     {firstDtype, adaptivePoolSizes, rowMajorLikeOperands}},
    {"upsample_nearest2d upsample_bilinear2d pixel_shuffle pixel_unshuffle glu topk tile",
     {firstDtype, nullptr, rowMajorLikeOperands}},

    {"native_layer_norm new_zeros new_ones new_full", {nullptr, nullptr, alwaysRowMajor}},
    {"native_group_norm native_batch_norm _native_batch_norm_legit_no_training var_mean",
     {nullptr, nullptr, rowMajorLikeOperands}},
};

TypeRule ruleFor(const Node& node, Operators& operators) {
  static const auto& rules = *new ViewMap<TypeRule>(indexByWords<TypeRule>(kTypeRules));
  const std::string_view name = atenName(node.op());
  for (const std::string_view key : {node.op(), name}) {
    if (const auto found = rules.find(key); found != rules.end()) return found->second;
  }
  const Signature* signature = operators.signatureOf(node);
  const bool isPointwise = signature && signature->pointwise && !name.empty() && node.results().size() == 1;
  return isPointwise ? kPointwise : TypeRule();
}

/// What a result has in common with the operands, whatever the operator.
Type resultType(const Call& call, DType dtype) {
  const std::vector<const Type*>& operands = call.types();
  Type type = Type::tensor(dtype, std::nullopt);
  // A tensor without axes may be on the CPU while the others are not.
  const auto leading =
      std::find_if(operands.begin(), operands.end(), [](const Type* of) { return !of->shape->empty(); });
  type.device = (leading == operands.end() ? operands.front() : *leading)->device;
  if (isAmong(call.name(), "to type_as")) type.device = operands.back()->device;
  if (const Term device = call.argument("device"); !device.isNone()) type.device = device.text();
  type.requiresGrad =
      isFloating(dtype) && std::any_of(operands.begin(), operands.end(), std::mem_fn(&Type::requiresGrad));
  type.storageOffset = Dim();
  return type;
}

Shape shapeOf(const Sizes& sizes) {
  Shape shape(sizes.size());
  std::transform(sizes.begin(), sizes.end(), shape.begin(), std::mem_fn(&Size::toDim));
  return shape;
}

/// With `copies`, the operator is one such as `permute_copy`, which gives the same view in new memory.
std::vector<Type> inferViews(Call& call, ViewRule rule, bool copies) {
  const size_t count = call.node().results().size();
  std::vector<Type> types(count, resultType(call, dtypeOfView(call)));
  const Views views = rule(call);
  if (views && views->size() != count) call.reject("it gives ", counted(views->size(), "result"), ", not ", count);
  for (size_t i = 0; views && i < std::min(count, views->size()); ++i) {
    const Geometry& view = (*views)[i];
    types[i].shape = shapeOf(view.sizes);
    setStrides(types[i], copies ? rowMajor(view.sizes) : view);
  }
  return types;
}

/// A result that is allocated starts at the beginning of its storage, whatever else is unknown about it.
Dim offsetOfResults(const Call& call) {
  if (copiesWholeStorage(call.node()) || call.name().ends_with("_backward")) return {};
  const Effects effects = call.operators().effectsOf(call.node());
  return effects.aliased.empty() && !effects.resultsOverlap ? Dim(0) : Dim();
}

/// `stated` is the type that the result has so far. Its shape serves for the strides if the rule cannot tell one.
Type inferAllocation(Call& call, const TypeRule& rule, const Type& stated) {
  const DType dtype = rule.dtype ? rule.dtype(call) : DType::Unknown;
  Type type = resultType(call, dtypeUnderAutocast(call).value_or(dtype));
  if (!rule.dtype && !rule.sizes) type.kind = Type::Kind::Unknown;
  MaybeSizes sizes = rule.sizes ? rule.sizes(call) : std::nullopt;
  if (sizes) type.shape = shapeOf(*sizes);
  const bool isKnown = sizes && std::all_of(sizes->begin(), sizes->end(), std::mem_fn(&Size::isKnown));
  if (!isKnown && stated.shape) sizes = geometryOf(stated, call.operators().model().info().symbols).sizes;
  if (sizes) setStrides(type, rule.strides(call, *sizes));
  if (rule.strides != conversionStrides) type.storageOffset = offsetOfResults(call);
  return type;
}

/// The rules know nothing of sparse tensors.
bool isAllStrided(const Call& call) {
  const Term wanted = call.argument("layout");
  const auto isStrided = [](const Type* type) { return type->layout.empty(); };
  return (wanted.isNone() || wanted.text() == "strided") &&
         std::all_of(call.types().begin(), call.types().end(), isStrided);
}

std::vector<Type> infer(Call& call) {
  const Node& node = call.node();
  if (call.name().empty() || call.tensors().empty() || !isAllStrided(call)) {
    return std::vector(node.results().size(), Type{.storageOffset = offsetOfResults(call)});
  }
  if (returnsOperand(node, call.operators())) return {*call.types().front()};
  std::string_view name = call.name();
  const bool copies = name.ends_with("_copy");
  if (copies) name.remove_suffix(std::string_view("_copy").size());
  if (name.ends_with('_')) name.remove_suffix(1);
  if (const ViewRule rule = viewRuleFor(name); rule && !node.argument("out")) return inferViews(call, rule, copies);
  const TypeRule rule = ruleFor(node, call.operators());
  std::vector<Type> types;
  for (const Value* result : node.results()) types.push_back(inferAllocation(call, rule, result->type()));
  if (types.size() == 2 && isAmong(name, "max min topk max_pool2d_with_indices")) {
    types[1].dtype = DType::I64;
    types[1].requiresGrad = false;
  }
  return types;
}

/// Whether a conversion changes nothing. That takes the recorded type of its result, so it is false for a draft.
bool isIdleConversion(const Node& node, Operators& operators) {
  const Term* copy = operators.argumentOf(node, "copy");
  const Term* format = operators.argumentOf(node, "memory_format");
  const bool forcesCopy = copy && *copy != Term::boolean(false);
  const bool setsFormat = format && !format->isNone();
  if (!node.attached() || forcesCopy || setsFormat) return false;
  const Type& from = node.operands()[0]->type();
  const Type& to = node.result()->type();
  return from.dtype == to.dtype && from.device == to.device && from.layout == to.layout;
}

}  // namespace

absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators, TypeOf typeOf) {
  Call call(node, operators, typeOf);
  std::vector<Type> types = infer(call);
  GM_RETURN_IF_ERROR(call.fault());
  return types;
}

bool determinesStrides(const Node& node, Operators& operators) {
  if (viewRuleFor(atenName(node.op()))) return true;
  Call call(node, operators);
  const std::vector<Type> types = infer(call);
  const auto hasStrides = [](const Type& type) { return type.strides.has_value(); };
  return !call.hasBorrowedStrides() && std::all_of(types.begin(), types.end(), hasStrides);
}

bool copiesWholeStorage(const Node& node) {
  return isAmong(atenName(node.op()),
                 "slice_scatter select_scatter diagonal_scatter as_strided_scatter copy _lazy_clone "
                 "_new_zeros_with_same_feature_meta");
}

bool fixesStrides(const Node& node, Operators& operators) {
  const TypeRule rule = ruleFor(node, operators);
  if (rule.strides != copyStrides && atenName(node.op()) != "contiguous") return rule.strides == alwaysRowMajor;
  const Term* format = operators.argumentOf(node, "memory_format");
  return format && !format->isNone() && format->text() != "preserve_format";
}

bool returnsOperand(const Node& node, Operators& operators) {
  const std::string_view name = atenName(node.op());
  if (name.empty() || node.operands().empty() || node.results().size() != 1) return false;
  if (isAmong(name, "alias detach detach_ lift_fresh")) return true;
  if (isAmong(name, "to type_as")) return isIdleConversion(node, operators);
  // What is left are the operators that work in place, and dropout at inference.
  const Effects effects = operators.effectsOf(node);
  if (!effects.surelyAliases || effects.aliased[0] != node.operands()[0] || effects.reshapes) return false;
  return !effects.written.empty() || name.find("dropout") != std::string_view::npos;
}

}  // namespace graphmatch::aten
