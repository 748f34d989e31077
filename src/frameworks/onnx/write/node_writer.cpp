#include "frameworks/onnx/write/node_writer.h"

#include "base/failure.h"
#include "frameworks/onnx/file/node_origin.h"
#include "ir/spelling.h"

namespace graphmatch::onnx {
namespace {

const Parameter* attributeParameter(const Signature* signature, std::string_view name) {
  const std::optional<size_t> position = signature ? signature->find(name) : std::nullopt;
  return position ? &signature->parameters[*position] : nullptr;
}

void addOperator(Rope& message, const OperatorId& id, std::string_view source) {
  message.addText(pb::Node::kTypeFieldNumber, id.type);
  message.addOptionalText(pb::Node::kDomainFieldNumber, id.domain, source);
  message.addOptionalText(pb::Node::kOverloadFieldNumber, id.overload, source);
}

}  // namespace

void NodeWriter::addNodes(Rope& message, int number, const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    // An edit anywhere may rename the values of a nested graph.
    const bool clean = !context_.reencode && !node->edited() && !node->source().empty() && !node->hasSubgraphs() &&
                       !names_.changes(*node);
    message.addMessage(number, clean ? context_.tensors.copy(MessageKind::Node, node->source()) : encode(*node));
  }
  const std::span<const std::string_view> outputs = names_.outputs(graph);
  ViewSet joined;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string_view value = names_[graph.outputs()[i]];
    if (value == outputs[i] || !joined.insert(outputs[i]).second) continue;
    Rope identity;
    identity.addText(pb::Node::kInputFieldNumber, value);
    identity.addText(pb::Node::kOutputFieldNumber, outputs[i]);
    identity.addText(pb::Node::kTypeFieldNumber, "Identity");
    message.addMessage(number, std::move(identity));
    useDomain("");
  }
}

Rope NodeWriter::constant(const Value& weight) {
  const Argument value = Argument::keyword("value", Term::tensor(*weight.stored().tensor));
  Rope message;
  message.addText(pb::Node::kOutputFieldNumber, names_[&weight]);
  message.addText(pb::Node::kTypeFieldNumber, "Constant");
  message.addMessage(pb::Node::kAttributeFieldNumber,
                     encodeAttribute(value, AttributeKind::Tensor, {}, context_.tensors, encodeGraph_));
  useDomain("");
  return message;
}

Rope NodeWriter::encode(const Node& node) {
  using Message = pb::Node;
  const std::string_view source = node.source();
  Rope message;
  addInputs(message, node);
  for (const Value* result : node.results()) message.addText(Message::kOutputFieldNumber, names_[result]);
  message.addOptionalText(Message::kNameFieldNumber, names_[&node], source);
  OperatorId id = OperatorId::ofNode(source);
  if (node.body()) {
    const MergedFunctions::Function& function = context_.merged.functionOf(node, context_);
    id = function.id;
    passReferences(message, node, function.references);
  } else if (id.op() != node.op()) {
    checkOperator(node);
    id = context_.operatorId(node.op());
  }
  // The node may have moved into a function, where ONNX Runtime knows only the short spelling of the default domain.
  if (node.edited() && !node.body()) id.domain = canonicalDomain(id.domain);
  addOperator(message, id, source);
  if (node.edited() || source.empty()) useDomain(id.domain);
  addAttributes(message, node);
  if (source.empty()) addOriginFields(message, node, names_[&node]);
  message.carry(source, {Message::kInputFieldNumber, Message::kOutputFieldNumber, Message::kNameFieldNumber,
                         Message::kTypeFieldNumber, Message::kDomainFieldNumber, Message::kOverloadFieldNumber,
                         Message::kAttributeFieldNumber});
  return message;
}

void NodeWriter::addInputs(Rope& message, const Node& node) const {
  if (node.body()) {
    for (const Value* operand : node.operands()) message.addText(pb::Node::kInputFieldNumber, names_[operand]);
    return;
  }
  for (const Argument& argument : node.arguments()) {
    if (argument.passing != Passing::Positional) continue;
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (!leaf.asValue() && !leaf.isNone()) {
        fail(quote(node.label()), " has the input ", printable(spell(leaf)),
             ", but ONNX inputs are values; make it a weight or an attribute");
      }
      message.addText(pb::Node::kInputFieldNumber, leaf.isNone() ? "" : names_[leaf.asValue()]);
    });
  }
}

void NodeWriter::addAttributes(Rope& message, const Node& node) {
  ViewMap<std::string_view> sources;
  for (const std::string_view bytes : repeatedField(node.source(), pb::Node::kAttributeFieldNumber)) {
    sources[AttributeView(bytes).name] = bytes;
  }
  const Signature* signature =
      node.edited() && !node.body() ? builtinSignature(context_.model.info(), node.op()) : nullptr;
  for (Argument argument : node.arguments()) {
    if (!isAttribute(argument)) continue;
    std::optional<AttributeKind> kind = attributeKindOf(argument.term, attributeParameter(signature, argument.name));
    std::string spelling;
    if (!kind) {
      spelling = spell(argument.term);
      if (!node.body())
        fail(quote(node.label()), " has ", printable(cat(argument.name, '=', spelling)),
             ", which that ONNX attribute cannot hold");
      argument.term = Term::string(spelling);  // The function never reads a merged operator's params.
      kind = AttributeKind::String;
    }
    if (kind == AttributeKind::Opaque) {
      const std::string_view target = textField(argument.term.text(), pb::Attribute::kReferenceFieldNumber);
      if (!target.empty()) references_[target] = integerField(argument.term.text(), pb::Attribute::kKindFieldNumber);
    }
    message.addMessage(pb::Node::kAttributeFieldNumber,
                       encodeAttribute(argument, *kind, sources[argument.name], context_.tensors, encodeGraph_));
  }
}

// A region that was merged inside a function may refer to that function's attributes. The call hands them on.
void NodeWriter::passReferences(Rope& message, const Node& node, const References& references) {
  for (const auto& [name, kind] : references) {
    if (node.argument(name))
      fail(quote(node.label()), " has a parameter called ", quote(name), ", as its function does");
    pb::Attribute attribute;
    attribute.set_name(std::string(name));
    attribute.set_reference(std::string(name));
    attribute.set_kind(static_cast<int32_t>(kind));
    message.addText(pb::Node::kAttributeFieldNumber, attribute.SerializeAsString());
    references_[name] = kind;
  }
}

void NodeWriter::checkOperator(const Node& node) const {
  const ModelInfo& info = context_.model.info();
  if (node.op().empty() || node.op().ends_with('.')) fail(quote(node.label()), " has no operator");
  if (context_.file.operators.contains(node.op()) || builtinSignature(info, node.op())) return;
  const std::optional<int64_t> opset = versionFor(info, node.op());
  if (opset && !builtinSignatures(Dialect::Onnx, node.op()).empty()) {
    fail(quote(node.label()), " calls ", node.op(), ", which opset ", *opset, " lacks");
  }
}

void NodeWriter::useDomain(std::string_view domain) {
  domains_.emplace(canonicalDomain(domain));
  context_.domains.emplace(canonicalDomain(domain));
}

}  // namespace graphmatch::onnx
