#include "rewrite/drafter.h"

#include <algorithm>

#include "analysis/nesting.h"
#include "base/failure.h"
#include "compute/recipe.h"
#include "ir/waiting.h"

namespace graphmatch {
namespace {

/// The module path, with its dot, in the key of the first weight that `node` reads.
std::string_view weightFolder(const Node& node) {
  for (const Value* operand : node.operands()) {
    const std::string_view key = operand->stored().key;
    if (!key.empty()) return key.substr(0, key.rfind('.') + 1);
  }
  return {};
}

absl::Status checkResultCount(const Signature& signature, size_t count) {
  const std::vector<ResultSignature>& results = signature.results;
  const auto required =
      std::count_if(results.begin(), results.end(), [](const ResultSignature& result) { return !result.optional; });
  const bool hasList =
      std::any_of(results.begin(), results.end(), [](const ResultSignature& result) { return result.isList; });
  const bool fits = hasList ? count > 0 : std::cmp_greater_equal(count, required) && count <= results.size();
  if (fits) return absl::OkStatus();
  return invalid(signature.op, " gives ", counted(results.size(), "result"), ", not ", count);
}

bool hasOpenSize(const GivenArgument& argument) {
  const std::span<const Term> items = argument.term.items();
  return !argument.carried && (isOpenSize(argument.term) || std::any_of(items.begin(), items.end(), isOpenSize));
}

absl::StatusOr<Tensor> settled(const Tensor& tensor) {
  return guarded([&]() -> absl::StatusOr<Tensor> { return compute::settleTensor(tensor); });
}

const Value* firstOperandOf(const Node& node) { return node.operands().empty() ? nullptr : node.operands()[0]; }

bool takesWeightOf(std::span<const Argument> arguments, const Node& node) {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    const Value* value = argument.term.asValue();
    return value && value->isWeight() && std::ranges::count(node.operands(), value) > 0;
  });
}

size_t countOperands(std::span<const Argument> arguments) {
  return std::ranges::count_if(arguments, [](const Argument& argument) { return argument.term.asValue() != nullptr; });
}

}  // namespace

/// The matched node that a new call of `op` descends from: one of the same operator, or whose name is part of it as
/// with Conv and FusedConv; else the root. Where a node's name keys its weights, the first node stands in for the root,
/// as it is the likelier to have weights.
const Node& Drafter::predecessorOf(std::string_view op) const {
  const std::vector<Node*>& matched = splice_.matched;
  const OperatorNames& names = semantics_.names();
  const auto isSame = [&](const Node* node) { return node->op() == op; };
  const std::string_view plainName = names.plainName(op);
  const auto isPart = [&](const Node* node) {
    return plainName.find(names.plainName(node->op())) != std::string_view::npos;
  };
  auto found = std::find_if(matched.begin(), matched.end(), isSame);
  if (found == matched.end()) found = std::find_if(matched.begin(), matched.end(), isPart);
  if (found != matched.end()) return **found;
  return semantics_.traits().nodeNames == NodeNames::KeyToWeights ? *matched.front() : *matched.back();
}

/// Where a node's name keys its weights: the matched node whose weights `call` gets, or null. It fails if those are
/// hidden, and could be those of several nodes.
absl::StatusOr<const Node*> Drafter::ownerOfWeightsFor(const ResolvedCall& call, std::string_view name,
                                                       const Node* ancestor) const {
  if (semantics_.traits().nodeNames != NodeNames::KeyToWeights) return nullptr;
  std::vector<const Node*> alike;
  for (const Node* node : splice_.matched) {
    if (node->op() != call.op) continue;
    if (takesWeightOf(call.arguments, *node) || (!name.empty() && node->name() == name)) return node;
    if (node->operands().size() == countOperands(call.arguments)) alike.push_back(node);
  }
  if (std::ranges::count(alike, ancestor) > 0) return ancestor;
  if (alike.empty()) return nullptr;
  if (alike.size() == 1 || !name.empty() || !semantics_.mayHaveHiddenWeights(*alike[0])) return alike[0];
  return invalid("several layers are a ", printable(call.op),
                 ", and whose weights the new one needs is unknown; label that layer, and call it by its label");
}

std::string_view Drafter::nameAfter(const Node& predecessor, std::string_view op) {
  if (semantics_.traits().nodeNames == NodeNames::OfResult || predecessor.name().empty()) return {};
  const auto taken = [&](const Node* draft) { return draft->name() == predecessor.name(); };
  if (std::none_of(splice_.drafts.begin(), splice_.drafts.end(), taken)) return predecessor.name();
  return graph_.model().freshName(cat(predecessor.name(), '_', semantics_.names().plainName(op)));
}

absl::StatusOr<Value*> Drafter::weight(const Tensor& tensor, std::string_view hint, const Node* beside,
                                       std::shared_ptr<const Quantisation> quantisation) {
  for (const Node* node : splice_.matched) {
    for (Value* operand : node->operands()) {
      if (operand->type().quantisation != quantisation) continue;
      const Tensor* content = evaluator_.contentOf(Term::value(operand));
      if (content && content->storage && Term::tensor(*content) == Term::tensor(tensor)) return operand;
    }
  }
  if (!beside) beside = splice_.matched.front();
  const std::string name = cat(weightFolder(*beside), hint);
  return newWeight(tensor,
                   {.name = name, .onDeviceOf = firstOperandOf(*beside), .quantisation = std::move(quantisation)});
}

absl::StatusOr<Value*> Drafter::namedWeight(const Tensor& tensor, std::string_view name) {
  const WeightSpec spec{.name = name, .onDeviceOf = firstOperandOf(*splice_.matched.front())};
  GM_ASSIGN_OR_RETURN(Value * weight, newWeight(tensor, spec));
  const auto isTaken = [&](const Succession& earlier) { return earlier.old->stored().key == name; };
  for (const Node* node : splice_.matched) {
    for (const Value* operand : node->operands()) {
      const bool isNamesake = operand->isWeight() && operand->stored().key == name;
      if (isNamesake && std::ranges::none_of(splice_.successions, isTaken))
        splice_.successions.push_back({operand, weight});
    }
  }
  return weight;
}

absl::Status Drafter::replaceByWeight(Value& old, const Tensor& tensor) {
  const bool mayKeepName = semantics_.traits().nodeNames != NodeNames::OfResult && !isGraphOutput(&old);
  const WeightSpec spec{.name = old.name(), .keepsName = mayKeepName && !old.name().empty(), .onDeviceOf = &old};
  GM_ASSIGN_OR_RETURN(Value * weight, newWeight(tensor, spec));
  splice_.olds.push_back(&old);
  splice_.replacements.push_back(weight);
  return absl::OkStatus();
}

absl::StatusOr<Value*> Drafter::newWeight(const Tensor& tensor, WeightSpec spec) {
  if (!canHoldNewWeights(graph_)) return invalid("a new weight cannot be passed into this nested graph");
  Model& model = graph_.model();
  GM_ASSIGN_OR_RETURN(const Tensor content, settled(tensor));
  const std::string_view key = spec.keepsName ? spec.name : model.freshName(spec.name);
  GM_ASSIGN_OR_RETURN(WeightForm form, semantics_.weightOf(content, key, model));
  if (spec.onDeviceOf) form.type.device = spec.onDeviceOf->type().device;
  form.type.quantisation = std::move(spec.quantisation);
  Value* value = graph_.draftInput({form.name, model.intern(form.type)}, form.role, {key, &content, true});
  splice_.drafts.push_back(value->producer());
  return value;
}

absl::StatusOr<Term> Drafter::withWeights(const Term& term, std::string_view hint, const Node& beside) {
  if (term.asGraph()) return invalid("a nested graph cannot be handed to a new node");
  if (isOpenSize(term)) return invalid("a size that is not static cannot be an argument");
  if (term.asTensor() && hint.empty()) {
    GM_ASSIGN_OR_RETURN(Tensor content, settled(*term.asTensor()));
    return evaluator_.scratch().tensor(std::move(content)).withWire(term.wire());
  }
  if (term.asTensor()) {
    GM_ASSIGN_OR_RETURN(Value * value, weight(*term.asTensor(), hint, &beside));
    return Term::value(value);
  }
  if (!term.is(Term::Kind::List) || term.listKind() == Term::ListKind::Unknown) return term;
  std::vector<Term> items;
  for (const Term& item : term.items()) {
    GM_ASSIGN_OR_RETURN(items.emplace_back(), withWeights(item, hint, beside));
  }
  return evaluator_.scratch().list(items, term.listKind()).withWire(term.wire());
}

absl::StatusOr<Node*> Drafter::call(std::string_view op, std::span<const GivenArgument> given,
                                    std::span<const ValueSpec> results, std::string_view name, const Node* ancestor) {
  if (std::any_of(given.begin(), given.end(), hasOpenSize)) {
    return guarded([&] {
      std::vector<GivenArgument> computed(given.begin(), given.end());
      for (GivenArgument& argument : computed) {
        if (hasOpenSize(argument)) argument.term = withComputedSizes(argument.term);
      }
      return call(op, computed, results, name, ancestor);
    });
  }
  const DialectTraits& traits = semantics_.traits();
  absl::StatusOr<ResolvedCall> resolved = resolveCall(op, given, evaluator_);
  if (!resolved.ok()) return resolved.status();
  ResolvedCall& call = *resolved;
  if (call.signature) GM_RETURN_IF_ERROR(checkResultCount(*call.signature, results.size()));
  GM_ASSIGN_OR_RETURN(const Node* owner, ownerOfWeightsFor(call, name, ancestor));
  const Node& predecessor = owner ? *owner : predecessorOf(call.op);
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.arguments[i].term.asValue()) continue;
    GM_ASSIGN_OR_RETURN(call.arguments[i].term, withWeights(call.arguments[i].term, call.weightHints[i], predecessor));
  }
  absl::InlinedVector<ValueSpec, 2> named(results.begin(), results.end());
  for (ValueSpec& result : named) {
    if (result.name.empty() || traits.nodeNames == NodeNames::OfResult)
      result.name = semantics_.names().plainName(call.op);
  }
  const bool givesList = traits.hasListResults && call.signature && call.signature->results.size() == 1 &&
                         call.signature->results[0].isList;
  Node* draft = graph_.draft({.op = call.op,
                              .name = name.empty() ? nameAfter(predecessor, call.op) : name,
                              .arguments = call.arguments,
                              .results = named,
                              .form = givesList ? ResultForm::List : ResultForm::Single,
                              .origin = &predecessor.origin(),
                              .rule = splice_.rule});
  if (const absl::Status status = semantics_.respell(*draft); !status.ok())
    return within(cat("cannot call ", printable(call.op)), status);
  GM_RETURN_IF_ERROR(inferTypes(*draft, evaluator_.environment().facts->operators()));
  splice_.drafts.push_back(draft);
  return draft;
}

}  // namespace graphmatch
