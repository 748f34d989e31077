#include "match/known_arguments.h"

#include <algorithm>
#include <functional>
#include <span>

#include "graphmatch/base/messages.h"

namespace graphmatch {
namespace {

bool takesPositions(const Signature& signature, ptrdiff_t count) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const auto isPositional = [](const Parameter& parameter) { return parameter.attribute || !parameter.keywordOnly; };
  return std::any_of(parameters.begin(), parameters.end(), std::mem_fn(&Parameter::variadic)) ||
         std::count_if(parameters.begin(), parameters.end(), isPositional) >= count;
}

bool someNodePasses(const Pattern::Call& call, std::string_view keyword, const Model& model) {
  for (const Graph* graph : model.graphs()) {
    for (const Node* node : graph->nodes()) {
      if (node->argument(keyword) && call.names(model.info().dialect, node->op())) return true;
    }
  }
  return false;
}

bool isUnknownKeyword(const RuleData& rule, const Pattern::Call& call, std::string_view keyword, Operators& operators) {
  const std::vector<const Signature*> signatures = signaturesOf(rule, call, operators);
  const auto takesIt = [&](const Signature* signature) { return signature->find(keyword).has_value(); };
  if (signatures.empty() || std::any_of(signatures.begin(), signatures.end(), takesIt)) return false;
  return !lacksSignature(call, operators) || !someNodePasses(call, keyword, operators.model());
}

}  // namespace

std::vector<const Signature*> signaturesOf(const RuleData& rule, const Pattern::Call& call, Operators& operators) {
  std::vector<const Signature*> signatures;
  std::vector<std::string_view> ops(call.ops.begin(), call.ops.end());
  if (std::find(ops.begin(), ops.end(), Pattern::kAnyOperator) != ops.end()) {
    ops = builtinOperatorNames(operators.dialect());
    for (const Signature& declared : rule.file->declarations) signatures.push_back(&declared);
  }
  for (const std::string_view op : ops) {
    const std::span<const Signature* const> candidates = operators.candidates(op);
    signatures.insert(signatures.end(), candidates.begin(), candidates.end());
  }
  return signatures;
}

std::string suggestParameter(std::string_view keyword, const std::vector<const Signature*>& signatures) {
  std::vector<std::string_view> names;
  for (const Signature* signature : signatures) {
    for (const Parameter& parameter : signature->parameters) names.emplace_back(parameter.name);
  }
  return didYouMean(keyword, names);
}

bool lacksSignature(const Pattern::Call& call, Operators& operators) {
  return std::any_of(call.ops.begin(), call.ops.end(),
                     [&](const std::string& op) { return operators.candidates(op).empty(); });
}

bool mayTakePositions(const Pattern::Call& call, Operators& operators) {
  if (operators.traits().hasOpenSignatures || lacksSignature(call, operators)) return true;
  const auto isPositional = [](const Pattern::Call::Argument& argument) { return argument.keyword.empty(); };
  const ptrdiff_t positions = std::count_if(call.arguments.begin(), call.arguments.end(), isPositional);
  const auto takesThem = [&](const Signature* signature) { return takesPositions(*signature, positions); };
  return std::any_of(call.ops.begin(), call.ops.end(), [&](const std::string& op) {
    const std::span<const Signature* const> signatures = operators.candidates(op);
    return std::any_of(signatures.begin(), signatures.end(), takesThem);
  });
}

UnknownKeywords::UnknownKeywords(const RuleData& rule, Operators& operators) {
  if (operators.traits().hasOpenSignatures) return;
  for (const Pattern::Call& call : rule.pattern.calls) {
    for (const Pattern::Call::Argument& argument : call.arguments) {
      if (!argument.keyword.empty() && isUnknownKeyword(rule, call, argument.keyword, operators)) {
        keywords_.emplace_back(&call, argument.keyword);
      }
    }
  }
}

bool UnknownKeywords::contains(const Pattern::Call& call, std::string_view keyword) const {
  return std::find(keywords_.begin(), keywords_.end(), std::pair(&call, keyword)) != keywords_.end();
}

}  // namespace graphmatch
