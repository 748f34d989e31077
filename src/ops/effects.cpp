#include <algorithm>

#include "ops/binding.h"
#include "ops/graph_facts.h"
#include "ops/operators.h"
#include "ops/word_list.h"

namespace graphmatch {
namespace {

// What PyTorch's schemas do not say.
constexpr std::string_view kDropouts =
    "dropout dropout_ feature_dropout feature_dropout_ alpha_dropout alpha_dropout_ feature_alpha_dropout "
    "feature_alpha_dropout_";
constexpr std::string_view kUnmarkedAliases =
    "einsum _unsafe_view unsafe_split unsafe_split_with_sizes unsafe_chunk atleast_1d atleast_2d atleast_3d "
    "broadcast_tensors meshgrid cartesian_prod sum_to_size to_dense conj_physical dequantize lift data set_ set_data";
constexpr std::string_view kStatisticsWriters =
    "batch_norm native_batch_norm instance_norm cudnn_batch_norm miopen_batch_norm _batch_norm_impl_index "
    "batch_norm_update_stats batch_norm_gather_stats batch_norm_gather_stats_with_counts";

// Every detector calls some of these. Their schemas have no aliases and no writes.
constexpr std::string_view kPureVisionOperators =
    "torchvision.nms.default torchvision.roi_align.default torchvision.roi_pool.default "
    "torchvision.ps_roi_align.default torchvision.ps_roi_pool.default torchvision.deform_conv2d.default";

// Views on every run, unlike reshape, contiguous or to, which copy when they must.
constexpr std::string_view kSureViews =
    "view view_as permute transpose t select slice squeeze unsqueeze expand expand_as alias detach narrow split "
    "split_with_sizes chunk unbind as_strided diagonal unfold movedim swapaxes _unsafe_view";

template <typename Values>
void addTensors(const Term* term, Values& values) {
  if (!term) return;
  forEachLeaf(*term, [&](const Term& leaf) {
    if (leaf.asValue() && !leaf.asValue()->type().isScalar()) values.push_back(leaf.asValue());
  });
}

template <typename Values>
void addAllTensors(const Node& node, Values& values) {
  for (const Argument& argument : node.arguments()) addTensors(&argument.term, values);
}

bool returnsNothing(const Node& node) {
  return std::all_of(node.results().begin(), node.results().end(),
                     [](const Value* result) { return result->type().kind == Type::Kind::None; });
}

bool changesDtype(const Node& node) {
  if (node.operands().empty() || node.results().size() != 1) return false;
  const DType from = node.operands()[0]->type().dtype;
  const DType to = node.result()->type().dtype;
  return from != to && from != DType::Unknown && to != DType::Unknown;
}

}  // namespace

Effects Operators::effectsOf(const Node& node) {
  if (!node.isCall()) return {};
  const Signature* signature = signatureOf(node);
  Effects effects = node.hasSubgraphs() ? nestedEffects(node)
                    : signature         ? declaredEffects(node, *signature)
                                        : assumedEffects(node);
  if (dialect() == Dialect::Aten && signature) addHiddenEffects(node, *signature, effects);
  if (dialect() == Dialect::Onnx && node.op() == "Dropout") {
    const Term* training = argumentOf(node, "training_mode");
    effects.random = training && !training->isNone();
  }
  effects.observable = effects.observable || returnsNothing(node);
  return effects;
}

Effects Operators::declaredEffects(const Node& node, const Signature& signature) {
  Effects effects{.random = signature.random};
  const auto annotated = [](const Parameter& parameter) { return parameter.aliasSet != 0 || parameter.written; };
  if (std::none_of(signature.parameters.begin(), signature.parameters.end(), annotated)) return effects;
  const Binding binding = bindArguments(signature, node.arguments());
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (!binding.given[i] || !annotated(parameter)) continue;
    addTensors(&binding.given[i]->term, effects.aliased);
    if (parameter.written) addTensors(&binding.given[i]->term, effects.written);
  }
  const auto isView = [](const ResultSignature& result) { return result.aliasSet != 0; };
  const bool returnsViews = std::any_of(signature.results.begin(), signature.results.end(), isView);
  const bool isWildcard = std::any_of(signature.parameters.begin(), signature.parameters.end(),
                                      [](const Parameter& parameter) { return parameter.aliasSet == '*'; });
  if (!returnsViews && !isWildcard) effects.aliased.clear();
  effects.surelyAliases = effects.aliased.size() == 1 && effects.written == effects.aliased;
  return effects;
}

void Operators::noteQuirks(Entry& entry) {
  if (isAmong(entry.base, kDropouts)) entry.quirk = Quirk::Dropout;
  if (entry.base == "detach_") entry.quirk = Quirk::DetachInPlace;
  if (isAmong(entry.base, "to type_as")) entry.quirk = Quirk::Cast;
  if (isAmong(entry.base, kStatisticsWriters)) entry.quirk = Quirk::Statistics;
  if (isAmong(entry.base, kUnmarkedAliases)) entry.quirk = Quirk::UnmarkedAlias;
  if (entry.base.find("scaled_dot_product") != std::string_view::npos) entry.quirk = Quirk::Attention;
  entry.isSureView = isAmong(entry.base, kSureViews);
}

void Operators::addHiddenEffects(const Node& node, const Signature& signature, Effects& effects) {
  if (node.operands().empty()) return;
  const Entry& entry = entryOf(node.opId());
  const auto isOff = [&](std::string_view name) {
    const Term* flag = argumentOf(node, name);
    return flag && !flag->asValue() && flag->asFloat() == 0;
  };
  switch (entry.quirk == Quirk::None && signature.mayAlias ? Quirk::UnmarkedAlias : entry.quirk) {
    case Quirk::None: break;
    case Quirk::Dropout:
      if (!isOff("train") && !isOff("p")) break;
      effects.written.clear();
      effects.aliased.assign(1, node.operands()[0]);
      effects.surelyAliases = true;
      effects.random = false;
      break;
    case Quirk::DetachInPlace: effects.written.clear(); break;
    case Quirk::Cast: effects.aliased.assign(changesDtype(node) ? 0 : 1, node.operands()[0]); break;
    case Quirk::Statistics:
      if (isOff("training") || isOff("use_input_stats")) break;
      addTensors(argumentOf(node, "running_mean"), effects.written);
      addTensors(argumentOf(node, "running_var"), effects.written);
      break;
    case Quirk::UnmarkedAlias: addAllTensors(node, effects.aliased); break;
    case Quirk::Attention: effects.random = !isOff("dropout_p"); break;
  }
  if (entry.isSureView && effects.aliased.size() == 1) effects.surelyAliases = true;
}

Operators::NestedEffects Operators::analyseNested(const Node& node) {
  NestedEffects effects{std::vector<bool>(node.operands().size()), std::vector<bool>(node.operands().size())};
  for (const Graph* graph : node.subgraphs()) {
    GraphFacts facts(*graph, *this);
    const std::vector<Value*> inputs = graph->inputs();
    // Only a body says which operand each input stands for; for the others, any may be any.
    const auto mark = [&](size_t input, std::vector<bool>& operands) {
      if (graph == node.body()) {
        operands[input] = true;
      } else {
        operands.assign(operands.size(), true);
      }
    };
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (facts.isWritten(inputs[i])) mark(i, effects.written);
      if (dialect() == Dialect::Aten && facts.reachesOutput(inputs[i])) mark(i, effects.aliased);
    }
    if (dialect() == Dialect::Aten && facts.anyTwoAlias(graph->outputs())) effects.resultsOverlap = true;
    for (const Node* inner : graph->nodes()) {
      const Effects innerEffects = effectsOf(*inner);
      effects.random = effects.random || innerEffects.random;
      effects.observable = effects.observable || innerEffects.observable;
    }
  }
  return effects;
}

Effects Operators::nestedEffects(const Node& node) {
  const auto known = nested_.find(&node);
  if (known == nested_.end() || known->second.written.size() != node.operands().size()) {
    nested_.insert_or_assign(&node, analyseNested(node));
  }
  const NestedEffects& nested = nested_.at(&node);
  Effects effects{.resultsOverlap = nested.resultsOverlap, .random = nested.random, .observable = nested.observable};
  for (size_t i = 0; i < node.operands().size(); ++i) {
    Value* operand = node.operands()[i];
    if (nested.aliased[i] && !operand->type().isScalar()) effects.aliased.push_back(operand);
    if (nested.written[i] && !operand->type().isScalar()) effects.written.push_back(operand);
  }
  return effects;
}

Effects Operators::assumedEffects(const Node& node) const {
  Effects effects;
  if (dialect() != Dialect::Aten || isAmong(node.op(), kPureVisionOperators)) return effects;
  const std::string_view base = atenBaseName(node.op());
  // An operator that a rule made stands for the nodes that it replaced, whose writes were harmless.
  if (base.empty() && !node.rule().empty()) return effects;
  addAllTensors(node, effects.aliased);
  if (base.empty() || base.ends_with('_') || node.argument("out")) effects.written = effects.aliased;
  return effects;
}

bool Operators::anyEffects() {
  if (dialect() == Dialect::Aten || !declared_.empty()) return true;
  for (; firstRandomOp_ < model_.opIdLimit(); ++firstRandomOp_) {
    for (const Signature* signature : entryOf(firstRandomOp_).overloads) {
      if (signature->random) return true;
    }
  }
  return false;
}

}  // namespace graphmatch
