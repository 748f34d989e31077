#include "analysis/operators.h"

#include <algorithm>

#include "base/text.h"
#include "compute/call.h"
#include "dialect/binding.h"
#include "ir/waiting.h"

namespace graphmatch {

void Operators::declare(const Signature& signature) {
  if (std::find(declared_.begin(), declared_.end(), &signature) != declared_.end()) return;
  declared_.push_back(&signature);
  entries_.clear();
  candidates_.clear();
}

std::span<const Signature* const> Operators::candidates(std::string_view name) {
  if (const auto known = candidates_.find(name); known != candidates_.end()) return known->second;
  std::vector<const Signature*>& found = candidates_[std::string(name)];
  for (const Signature* signature : declared_) {
    if (names().covers(name, signature->op)) found.push_back(signature);
  }
  if (found.empty()) found = builtinSignatures(dialect(), name);
  if (found.empty()) found = builtinSignatures(dialect(), names().qualified(name));
  std::erase_if(found, [](const Signature* signature) { return signature->scriptOnly; });
  return found;
}

std::vector<const Signature*> Operators::overloadsOf(std::string_view op) const {
  const auto isThis = [&](const Signature* signature) {
    return signature->op == op || names().completed(signature->op) == op;
  };
  const auto declared = std::find_if(declared_.rbegin(), declared_.rend(), isThis);
  if (declared != declared_.rend()) return {*declared};
  if (const Signature* exact = builtinSignature(model_.info(), op)) return {exact};
  // Text may leave the overload out. Without overloads, what is left is an operator that the model's version lacks.
  std::vector<const Signature*> overloads = builtinSignatures(dialect(), op);
  if (names().completed(op) == op && names().familyOf(op) == op) overloads.clear();
  return overloads;
}

const Operators::Entry& Operators::entryOf(uint32_t opId) {
  if (opId >= entries_.size()) entries_.resize(model_.opIdLimit());
  if (entries_[opId]) return *entries_[opId];
  const std::string_view op = model_.opName(opId);
  return entries_[opId].emplace(
      Entry{.overloads = overloadsOf(op), .effectsRule = semantics_.effectsRuleFor(op), .function = functionNamed(op)});
}

const Graph* Operators::functionNamed(std::string_view op) {
  if (functions_.empty()) {
    for (const Graph* function : model_.functions()) functions_[function->name()] = function;
  }
  const auto found = functions_.find(op);
  return found == functions_.end() ? nullptr : found->second;
}

const Graph* Operators::functionOf(const Node& node) {
  if (!node.isCall() || model_.functions().empty()) return nullptr;
  const std::string_view callee = semantics_.calleeOf(node);
  return callee.empty() ? entryOf(node.opId()).function : functionNamed(callee);
}

bool Operators::isMerged(std::string_view op) {
  if (expectsBodies_) return false;
  for (; nodesSearchedForBodies_ < model_.nodeIdLimit(); ++nodesSearchedForBodies_) {
    const Node* node = model_.nodeWithId(nodesSearchedForBodies_);
    const bool wasSaved = names().overloadOf(node->op()).starts_with(kBodyOverloadPrefix);
    if (node->body() || wasSaved) mergedOps_.insert(names().familyOf(node->op()));
  }
  return mergedOps_.contains(op);
}

const Signature* Operators::signatureOf(const Node& node) {
  const std::vector<const Signature*>& overloads = entryOf(node.opId()).overloads;
  if (overloads.size() == 1) return overloads[0];
  for (const Signature* signature : overloads) {
    const Binding binding = bindArguments(*signature, node.arguments());
    bool complete = binding.extra.empty() && !signature->scriptOnly;
    for (size_t i = 0; complete && i < binding.given.size(); ++i) {
      complete = binding.given[i] || signature->parameters[i].defaultValue;
    }
    if (complete) return signature;
  }
  return nullptr;
}

const Term* Operators::argumentOf(const Node& node, std::string_view name) {
  if (const Term* named = node.argument(name)) return named;
  const Signature* signature = signatureOf(node);
  const std::optional<size_t> index = signature ? signature->find(name) : std::nullopt;
  if (!index) return nullptr;
  if (const Argument* given = bindArguments(*signature, node.arguments()).given[*index]) return &given->term;
  const std::optional<Term>& defaultValue = signature->parameters[*index].defaultValue;
  return defaultValue ? &*defaultValue : nullptr;
}

compute::Datum Operators::evaluate(const Node& node, std::span<const Argument> arguments, compute::Machine& machine) {
  const Signature* signature = signatureOf(node);
  const Semantics::Kernel kernel = semantics_.kernelFor(signature ? std::string_view(signature->op) : node.op());
  if (!kernel) compute::failUnknown("this operator");
  const int64_t version = versionFor(model_.info(), node.op()).value_or(INT64_MAX);
  compute::Call call(node, arguments, signature, version, machine);
  compute::Datum results = kernel(call);
  call.requireAllRead();
  return results;
}

std::optional<std::pair<size_t, size_t>> Operators::commutingPair(const Node& node) {
  const Signature* signature = signatureOf(node);
  if (!signature || !signature->commutes) {
    if (readOperandsOf(node).size() != 2 || !semantics_.commutes(node)) return std::nullopt;
    return std::pair<size_t, size_t>(0, 1);
  }
  const Binding binding = bindArguments(*signature, node.arguments());
  if (binding.variadic.size() > 2) return std::nullopt;
  if (semantics_.commutes(node)) return signature->commutes;
  for (size_t i = signature->commutes->second + 1; i < binding.given.size(); ++i) {
    if (binding.given[i] && !isDefault(signature->parameters[i], binding.given[i]->term)) return std::nullopt;
  }
  return signature->commutes;
}

}  // namespace graphmatch
