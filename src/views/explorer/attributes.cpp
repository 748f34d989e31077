#include "views/explorer/attributes.h"

#include <algorithm>

#include "base/status.h"
#include "views/appearance.h"
#include "views/explorer/preview.h"
#include "views/explorer/python_text.h"

namespace graphmatch::explorer {
namespace {

std::string_view roleText(Role role) {
  switch (role) {
    case Role::Parameter: return "parameter";
    case Role::Buffer: return "buffer";
    case Role::Constant: return "constant";
    case Role::Literal: return "literal";
    case Role::Token: return "token";
    case Role::Object: return "object";
    case Role::Input:
    case Role::Result: break;
  }
  return "user input";
}

bool holdsValues(const Term& term) {
  return term.asValue() || std::any_of(term.items().begin(), term.items().end(), holdsValues);
}

bool isOptionalTensor(const Parameter& parameter) {
  return parameter.type == Parameter::Type::Tensor && parameter.optional && !parameter.isList;
}

}  // namespace

AttributeWriter::AttributeWriter(const Model& model, const ViewOptions& options)
    : model_(model.info()),
      readable_(options.style == ViewOptions::Style::Readable),
      asFx_(model_.format == Format::Pt2),
      elementLimit_(options.constElementCountLimit),
      operators_(model.opIdLimit()) {}

void AttributeWriter::write(const Box& box, const Diagram& diagram, ArrayMember& attrs) {
  const Node& node = *box.node;
  switch (box.kind) {
    case Box::Kind::Input: return writeInput(*box.value, box, diagram, attrs);
    case Box::Kind::GetAttr: return attrs.addAttribute("target", box.graph->name());
    case Box::Kind::GetItem:
      if (readable_) attrs.addAttribute("index", cat(box.position));
      return;
    case Box::Kind::Output:
      if (readable_) writeArguments(node, diagram, attrs);
      return;
    case Box::Kind::Call: break;
  }
  writeArguments(node, diagram, attrs);
  if (node.results().size() == 1) writePreview(*node.result(), attrs);
  if (readable_) writeProvenance(node, attrs);
}

const std::vector<std::string_view>& AttributeWriter::argumentNames(const Node& node) {
  names_.clear();
  for (const Argument& argument : node.arguments()) names_.push_back(argument.name);
  const Signature* signature = signatureOf(node);
  if (!signature || std::find(names_.begin(), names_.end(), "") == names_.end()) return names_;
  const Binding binding = bindArguments(*signature, node.arguments());
  for (size_t i = 0; i < binding.given.size(); ++i) {
    if (binding.given[i]) names_[binding.given[i] - node.arguments().data()] = signature->parameters[i].name;
  }
  return names_;
}

const Signature* AttributeWriter::signatureOf(const Node& node) {
  if (!node.isCall() || node.body()) return nullptr;
  std::optional<Operator>& known = operators_[node.opId()];
  if (!known) known = Operator{.signature = builtinSignature(model_, node.op())};
  return known->signature;
}

const std::vector<AttributeWriter::ParameterText>& AttributeWriter::parameterTexts(const Node& node,
                                                                                   const Diagram& diagram) {
  Operator& known = *operators_[node.opId()];
  if (!known.parameters.empty()) return known.parameters;
  const std::optional<int64_t> version = versionFor(model_, node.op());
  for (const Parameter& parameter : known.signature->parameters) {
    ParameterText& text = known.parameters.emplace_back();
    if (readable_ && parameter.type == Parameter::Type::Tensor) text.annotation = tensorAnnotation(parameter);
    if (!parameter.defaultValue || (version && !parameter.versions.contains(*version))) continue;
    const bool hidden = parameter.defaultValue->isNone() && (!asFx_ || (readable_ && isOptionalTensor(parameter)));
    if (!hidden) text.defaultValue = schemaDefaultText(*parameter.defaultValue, diagram);
  }
  return known.parameters;
}

void AttributeWriter::writeInput(const Value& value, const Box& box, const Diagram& diagram, ArrayMember& attrs) {
  // A nested graph's input may know what its owner passes; that is shown where it comes from.
  const bool passedIn = box.node->graph().owner() && !value.isWeight();
  const bool hasKey = !passedIn && value.role() != Role::Input && !value.stored().key.empty();
  attrs.addAttribute("target", hasKey ? value.stored().key : readable_ || !asFx_ ? box.id : "None");
  if (!passedIn) writePreview(value, attrs);
  if (!readable_) return;
  if (!passedIn) attrs.addAttribute("kind", roleText(value.role()));
  if (value.role() == Role::Literal) writeTerm("value", value.stored().literal, diagram, attrs);
}

void AttributeWriter::writeArguments(const Node& node, const Diagram& diagram, ArrayMember& attrs) {
  const Signature* signature = signatureOf(node);
  if (!signature) {
    for (const Argument& argument : node.arguments()) writeUnbound(node, argument, diagram, attrs);
    return;
  }
  const Binding binding = bindArguments(*signature, node.arguments());
  const std::vector<ParameterText>& texts = parameterTexts(node, diagram);
  for (size_t i = 0; i < texts.size(); ++i) {
    const Parameter& parameter = signature->parameters[i];
    if (!binding.given[i]) {
      if (texts[i].defaultValue) attrs.addAttribute(parameter.name, *texts[i].defaultValue);
      continue;
    }
    const Term& term = binding.given[i]->term;
    if (showsOnlyAsEdge(node, term) || (readable_ && term.isNone() && isOptionalTensor(parameter))) continue;
    if (!texts[i].annotation.empty() && holdsValues(term)) {
      attrs.addAttribute(parameter.name, texts[i].annotation);
    } else {
      writeTerm(parameter.name, term, diagram, attrs);
    }
  }
  for (const Argument* argument : binding.variadic) writeUnbound(node, *argument, diagram, attrs);
  for (const Argument* argument : binding.extra) writeUnbound(node, *argument, diagram, attrs);
}

void AttributeWriter::writeUnbound(const Node& node, const Argument& argument, const Diagram& diagram,
                                   ArrayMember& attrs) {
  if (argument.passing == Passing::Body || showsOnlyAsEdge(node, argument.term)) return;
  const std::string key =
      argument.name.empty() ? cat("arg", &argument - node.arguments().data()) : std::string(argument.name);
  const std::string_view annotation = readable_ ? tensorAnnotation(argument.term) : std::string_view();
  if (annotation.empty()) return writeTerm(key, argument.term, diagram, attrs);
  attrs.addAttribute(key, annotation);
}

/// Only PyTorch's own view lists the operands among the attributes.
bool AttributeWriter::showsOnlyAsEdge(const Node& node, const Term& term) const {
  if (!node.isCall()) return term.asValue() != nullptr;
  return !asFx_ && (term.asValue() || (term.isNone() && model_.dialect == Dialect::Onnx));
}

void AttributeWriter::writeTerm(std::string_view key, const Term& term, const Diagram& diagram, ArrayMember& attrs) {
  scratch_.clear();
  appendStr(scratch_, term, diagram);
  if (term.asTensor() && elementLimit_ != 0) {
    const std::string elements = preview(*term.asTensor(), key);
    if (!elements.empty()) append(scratch_, " = ", elements);
  }
  attrs.addAttribute(key, scratch_);
}

void AttributeWriter::writeProvenance(const Node& node, ArrayMember& attrs) const {
  const std::string_view overload = overloadOf(model_.dialect, node.op());
  if (!overload.empty()) attrs.addAttribute("overload", overload);
  if (!node.origin().sourceLine.empty()) attrs.addAttribute("source line", node.origin().sourceLine);
  if (!node.rule().empty()) attrs.addAttribute("made by", node.rule());
}

void AttributeWriter::writePreview(const Value& value, ArrayMember& attrs) {
  if (!value.stored().tensor) return;
  const std::string elements = preview(*value.stored().tensor, value.name());
  if (!elements.empty()) attrs.addAttribute("__value", elements);
}

std::string AttributeWriter::preview(const Tensor& tensor, std::string_view name) {
  absl::StatusOr<std::string> elements = previewOf(tensor, elementLimit_);
  if (elements.ok()) return *std::move(elements);
  firstDataError_.Update(within(quote(name), elements.status()));
  return {};
}

}  // namespace graphmatch::explorer
