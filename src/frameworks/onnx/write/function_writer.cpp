#include "frameworks/onnx/write/function_writer.h"

#include "base/text.h"
#include "frameworks/onnx/dialect/function_checks.h"
#include "frameworks/onnx/write/fingerprint.h"
#include "frameworks/onnx/write/graph_writer.h"

namespace graphmatch::onnx {
namespace {

constexpr std::string_view kOwnDomain = "graphmatch";

/// A Function message that has no source. It declares `attributes` and whatever its nodes refer to.
MergedFunctions::Function newFunction(const OperatorId& id, const Graph& graph, std::set<std::string_view> attributes,
                                      WriteContext& context) {
  Rope message;
  message.addText(pb::Function::kNameFieldNumber, id.type);
  message.addText(pb::Function::kDomainFieldNumber, id.domain);
  GraphWriter writer(context, graph, &context.merged.namesInside(id.type, context.model));
  writer.addFunctionContent(message, {});
  for (const auto& reference : writer.nodes().references()) attributes.insert(reference.first);
  for (const std::string_view name : attributes) message.addText(pb::Function::kAttributeFieldNumber, name);
  context.addOpsets(message, pb::Function::kOpsetFieldNumber, {}, writer.nodes().domains());
  return {id, writer.nodes().references(), std::move(message)};
}

}  // namespace

Rope encodeFunction(const Graph& function, WriteContext& context) {
  using Message = pb::Function;
  const std::string_view source = function.source();
  if (source.empty()) return newFunction(context.operatorId(function.name()), function, {}, context).message;
  const bool clean = !function.edited() && !context.reencode && context.model.info().opsets == context.file.opsets;
  if (clean) return context.tensors.copy(MessageKind::Function, source);
  Rope message;
  GraphWriter writer(context, function,
                     &context.merged.namesInside(OperatorId::ofFunction(source).type, context.model));
  writer.addFunctionContent(message, source);
  context.addOpsets(message, Message::kOpsetFieldNumber, source, writer.nodes().domains());
  for (const Field& field : Fields(source)) {
    switch (field.number) {
      case Message::kInputFieldNumber:
      case Message::kOutputFieldNumber:
      case Message::kNodeFieldNumber:
      case Message::kValueInfoFieldNumber:
      case Message::kOpsetFieldNumber: break;
      default: message.append(context.tensors.copy(MessageKind::Function, field.whole));
    }
  }
  return message;
}

const MergedFunctions::Function& MergedFunctions::functionOf(const Node& merged, WriteContext& context) {
  std::string fingerprint = fingerprintOf(merged);
  if (const auto known = byFingerprint_.find(fingerprint); known != byFingerprint_.end()) return *known->second;
  std::set<std::string_view> parameters;
  for (const Argument& argument : merged.arguments()) {
    if (isAttribute(argument)) parameters.insert(argument.name);
  }
  Function function = newFunction(freeId(merged, context), *merged.body(), std::move(parameters), context);
  const Function& added = functions_.emplace_back(std::move(function));
  byFingerprint_[std::move(fingerprint)] = &added;
  return added;
}

StringSet& MergedFunctions::namesInside(std::string_view name, const Model& model) {
  if (namesInside_.empty()) {
    for (const Graph* function : model.functions()) {
      // An untouched function keeps its names, so those come first.
      if (!function->edited())
        Naming(*function, {}, nullptr).addInnerNames(namesInside_[OperatorId::ofFunction(function->source()).type]);
    }
  }
  return namesInside_[name];
}

// A name for the function of `merged`. It avoids every operator of the file, which would change its meaning, and every
// one that the body calls, since the function would then call itself.
OperatorId MergedFunctions::freeId(const Node& merged, const WriteContext& context) {
  OperatorId id = context.operatorId(merged.op());
  if (canonicalDomain(id.domain).empty()) id.domain = kOwnDomain;
  id.overload = {};
  const std::string_view domain = id.domain;
  const std::string name = id.op();
  if (definitions_.empty()) {
    for (const Graph* function : context.model.functions()) definitions_[function->name()] = function;
  }
  const auto definitionOf = [&](std::string_view op) {
    const auto found = definitions_.find(op);
    return found == definitions_.end() ? nullptr : found->second;
  };
  const auto isTaken = [&](const std::string& candidate) {
    return context.file.operators.contains(candidate) || definitions_.contains(candidate) ||
           leadsToCallOf(*merged.body(), candidate, definitionOf);
  };
  do {
    int64_t& count = countByName_[name];
    ++count;
    if (count > 1) id.domain = domains_.emplace_back(cat(domain, ".v", count));
  } while (isTaken(id.op()));
  definitions_[id.op()] = merged.body();
  return id;
}

}  // namespace graphmatch::onnx
