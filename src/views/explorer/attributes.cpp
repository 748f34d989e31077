#include "views/explorer/attributes.h"

#include <algorithm>

#include "base/status.h"
#include "views/explorer/preview.h"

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

AttributeWriter::AttributeWriter(const Model& model, const Drawing& drawing, const ViewOptions& options)
    : model_(model.info()),
      semantics_(semanticsOf(model_.dialect)),
      drawing_(drawing),
      python_(semantics_.traits().shownEnumPrefix),
      style_(options.style),
      readable_(style_ == ViewOptions::Style::Readable),
      elementLimit_(options.constElementCountLimit),
      operators_(model.opIdLimit()) {}

void AttributeWriter::write(const Box& box, const Diagram& diagram, ArrayMember& attrs) {
  const Node& node = *box.node;
  switch (box.kind) {
    case Box::Kind::Input: return writeInput(*box.value, box, diagram, attrs);
    case Box::Kind::Subgraph: return attrs.addAttribute("target", box.graph->name());
    case Box::Kind::Item:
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
  for (const Argument& argument : node.arguments())
    names_.push_back(argument.passing == Passing::After && argument.name.empty() ? "after" : argument.name);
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
    const bool exists = !version || parameter.versions.contains(*version);
    if (!exists || !showsDefault(parameter)) continue;
    text.defaultValue.emplace();
    python_.appendStr(*text.defaultValue, semantics_.shownDefault(*parameter.defaultValue), diagram);
  }
  return known.parameters;
}

bool AttributeWriter::showsDefault(const Parameter& parameter) const {
  if (!parameter.defaultValue) return false;
  if (!parameter.defaultValue->isNone()) return true;
  if (readable_ && isOptionalTensor(parameter)) return false;
  return drawing_.traits().listsOperands;
}

void AttributeWriter::writeInput(const Value& value, const Box& box, const Diagram& diagram, ArrayMember& attrs) {
  // A nested graph's input may know what its owner passes; that is shown where it comes from.
  const bool passedIn = box.node->graph().owner() && !value.isWeight();
  const bool hasKey = !passedIn && value.role() != Role::Input && !value.stored().key.empty();
  attrs.addAttribute("target", hasKey ? value.stored().key : drawing_.targetOf(box, style_));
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

bool AttributeWriter::showsOnlyAsEdge(const Node& node, const Term& term) const {
  if (!node.isCall()) return term.asValue() != nullptr;
  if (drawing_.traits().listsOperands) return false;
  const bool isOmittedInput = term.isNone() && semantics_.traits().countsOmittedInputs;
  return term.asValue() || isOmittedInput;
}

void AttributeWriter::writeTerm(std::string_view key, const Term& term, const Diagram& diagram, ArrayMember& attrs) {
  scratch_.clear();
  python_.appendStr(scratch_, term, diagram);
  if (term.asTensor() && elementLimit_ != 0) {
    const std::string elements = preview(*term.asTensor(), key);
    if (!elements.empty()) append(scratch_, " = ", elements);
  }
  attrs.addAttribute(key, scratch_);
}

void AttributeWriter::writeProvenance(const Node& node, ArrayMember& attrs) const {
  const std::string_view overload = semantics_.names().overloadOf(node.op());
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
