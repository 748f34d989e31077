#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/graph_facts.h"
#include "analysis/operators.h"
#include "base/word_list.h"
#include "dialect/binding.h"

namespace graphmatch {
namespace {

// What PyTorch's schemas do not say.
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
  if (dialect() == Dialect::Aten && signature) addHiddenEffects(node, effects);
  if (const Graph* function = functionOf(node)) effects.random = drawsRandomly(*function);
  if (dialect() == Dialect::Onnx && node.op() == "Dropout") {
    const Term* training = argumentOf(node, "training_mode");
    effects.random = training && !training->isNone();
  }
  effects.observable = effects.observable || returnsNothing(node);
  return effects;
}

const Graph* Operators::functionOf(const Node& node) {
  for (const Graph* function : std::span(model_.functions()).subspan(functionsIndexed_)) {
    functions_.emplace(function->name(), function);
  }
  functionsIndexed_ = model_.functions().size();
  const auto found = functions_.empty() ? functions_.end() : functions_.find(node.op());
  return found == functions_.end() ? nullptr : found->second;
}

// Functions may call each other to any depth, so this walks instead of recursing.
bool Operators::drawsRandomly(const Graph& function) {
  if (const auto known = randomFunctions_.find(&function); known != randomFunctions_.end()) return known->second;
  absl::flat_hash_set<const Graph*> reached = {&function};
  std::vector<const Graph*> pending = {&function};
  while (!pending.empty()) {
    const Graph* graph = pending.back();
    pending.pop_back();
    for (const Node* node : graph->nodes()) {
      std::vector<const Graph*> inner;
      for (const Graph* nested : node->subgraphs()) inner.push_back(nested);
      if (const Graph* called = functionOf(*node)) inner.push_back(called);
      if (inner.empty() && effectsOf(*node).random) return randomFunctions_[&function] = true;
      for (const Graph* next : inner) {
        const auto known = randomFunctions_.find(next);
        if (known != randomFunctions_.end() && known->second) return randomFunctions_[&function] = true;
        if (known == randomFunctions_.end() && reached.insert(next).second) pending.push_back(next);
      }
    }
  }
  for (const Graph* graph : reached) randomFunctions_[graph] = false;
  return false;
}

Effects Operators::declaredEffects(const Node& node, const Signature& signature) {
  Effects effects{.reshapes = signature.reshapes, .random = signature.random, .observable = signature.asserts};
  if (signature.view && !node.operands().empty()) {
    effects.aliased = {node.operands()[0]};
    effects.surelyAliases = true;
    return effects;
  }
  if (signature.shares || signature.mayAlias) addAllTensors(node, effects.aliased);
  if (signature.mayAlias) effects.written = effects.aliased;
  const auto annotated = [](const Parameter& parameter) { return parameter.aliasSet != 0 || parameter.written; };
  if (signature.mayAlias || std::none_of(signature.parameters.begin(), signature.parameters.end(), annotated))
    return effects;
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
  if (!returnsViews && !isWildcard && !signature.shares) effects.aliased.clear();
  effects.surelyAliases = effects.aliased.size() == 1 && effects.written == effects.aliased;
  return effects;
}

void Operators::noteQuirks(Entry& entry) {
  if (isAmong(entry.base, kDropouts)) entry.quirk = Quirk::Dropout;
  if (entry.base == "detach_") entry.quirk = Quirk::DetachInPlace;
  if (isAmong(entry.base, "to type_as")) entry.quirk = Quirk::Cast;
  if (isAmong(entry.base, kStatisticsWriters)) entry.quirk = Quirk::Statistics;
  if (entry.base.find("scaled_dot_product") != std::string_view::npos) entry.quirk = Quirk::Attention;
}

void Operators::addHiddenEffects(const Node& node, Effects& effects) {
  if (node.operands().empty()) return;
  const Entry& entry = entryOf(node.opId());
  const auto isOff = [&](std::string_view name) {
    const Term* flag = argumentOf(node, name);
    return flag && !flag->asValue() && flag->asFloat() == 0;
  };
  switch (entry.quirk) {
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
    case Quirk::Attention: effects.random = !isOff("dropout_p"); break;
  }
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
      effects.reshapes = effects.reshapes || innerEffects.reshapes;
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
  Effects effects{.resultsOverlap = nested.resultsOverlap,
                  .reshapes = nested.reshapes,
                  .random = nested.random,
                  .observable = nested.observable};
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
