#include "frameworks/torch/dialect/effects.h"

#include "analysis/operators.h"
#include "base/word_list.h"
#include "frameworks/torch/dialect/names.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kDropouts =
    "dropout dropout_ feature_dropout feature_dropout_ alpha_dropout alpha_dropout_ feature_alpha_dropout "
    "feature_alpha_dropout_";
constexpr std::string_view kStatisticsWriters =
    "batch_norm native_batch_norm instance_norm cudnn_batch_norm miopen_batch_norm _batch_norm_impl_index "
    "batch_norm_update_stats batch_norm_gather_stats batch_norm_gather_stats_with_counts";

// Every detector calls some of these. Their schemas have no aliases and no writes.
constexpr std::string_view kPureVisionOperators =
    "torchvision.nms.default torchvision.roi_align.default torchvision.roi_pool.default "
    "torchvision.ps_roi_align.default torchvision.ps_roi_pool.default torchvision.deform_conv2d.default";

/// Whether the argument `name` is a literal false or 0.
bool isOff(const Node& node, std::string_view name, Operators& operators) {
  const Term* flag = operators.argumentOf(node, name);
  return flag && !flag->asValue() && flag->asFloat() == 0;
}

/// Whether `value` is a literal tensor, perhaps converted.
bool isNewConstant(const Value& value) {
  constexpr int kMostConversions = 2;
  const Node* producer = value.producer();
  for (int step = 0; step < kMostConversions; ++step) {
    if (!isAmong(atenName(producer->op()), "to _to_copy") || producer->operands().empty()) break;
    producer = producer->operands()[0]->producer();
  }
  return isAmong(atenName(producer->op()), "lift_fresh_copy lift_fresh");
}

void returnsOperandAtInference(const Node& node, Operators& operators, Effects& effects) {
  if (node.operands().empty() || (!isOff(node, "train", operators) && !isOff(node, "p", operators))) return;
  effects.aliased = {node.operands()[0]};
  effects.surelyAliases = true;
  effects.written.clear();
  effects.random = false;
}

/// `detach_` changes no number. Like `unsqueeze_`, it changes the one tensor that it is called on, and not the other
/// views of its storage. It does nothing to a tensor without a gradient, such as the constant of a `torch.tensor(...)`.
void detachesInPlace(const Node& node, Operators& /*operators*/, Effects& effects) {
  if (node.operands().empty()) return;
  const Value& operand = *node.operands()[0];
  const bool isExact = isInteger(operand.type().dtype) || operand.type().dtype == DType::Bool;
  const bool isFixedWeight = operand.constant() && !operand.type().requiresGrad;
  if (isExact || isFixedWeight || isNewConstant(operand)) effects.written.clear();
  effects.reshapes = !effects.written.empty();
}

void copiesIfDtypeChanges(const Node& node, Operators& /*operators*/, Effects& effects) {
  if (node.operands().empty() || node.results().size() != 1) return;
  const DType from = node.operands()[0]->type().dtype;
  const DType to = node.result()->type().dtype;
  const bool changes = from != to && from != DType::Unknown && to != DType::Unknown;
  effects.aliased.clear();
  if (!changes) effects.aliased.push_back(node.operands()[0]);
}

void updatesStatisticsInTraining(const Node& node, Operators& operators, Effects& effects) {
  if (isOff(node, "training", operators) || isOff(node, "use_input_stats", operators)) return;
  for (const std::string_view name : {"running_mean", "running_var"}) {
    const Term* statistic = operators.argumentOf(node, name);
    if (statistic && statistic->asValue()) effects.written.push_back(statistic->asValue());
  }
}

void drawsOnlyForDropout(const Node& node, Operators& operators, Effects& effects) {
  effects.random = !isOff(node, "dropout_p", operators);
}

}  // namespace

Effects assumedEffects(const Node& node) {
  const std::string_view name = atenName(node.op());
  // An operator that a rule made stands for the nodes that it replaced, whose writes were harmless.
  const bool isFromRule = name.empty() && !node.rule().empty();
  if (isFromRule || isAmong(node.op(), kPureVisionOperators)) return {};
  const bool isHigherOrder = node.op().starts_with("higher_order.");
  if (isHigherOrder && node.hasSubgraphs()) return {};  // It only runs its graphs.
  Effects effects{.aliased = tensorOperands(node), .random = isHigherOrder || !isPythonCallable(node.op())};
  if (name.empty() || name.ends_with('_') || node.argument("out")) effects.written = effects.aliased;
  return effects;
}

Semantics::EffectsRule effectsRuleFor(std::string_view op) {
  const std::string_view name = atenName(op);
  if (isAmong(name, kDropouts)) return returnsOperandAtInference;
  if (name == "detach_") return detachesInPlace;
  if (isAmong(name, "to type_as")) return copiesIfDtypeChanges;
  if (isAmong(name, kStatisticsWriters)) return updatesStatisticsInTraining;
  if (name.find("scaled_dot_product") != std::string_view::npos) return drawsOnlyForDropout;
  return nullptr;
}

}  // namespace graphmatch::aten
