#include "frameworks/onnx/write/attribute_writer.h"

#include <algorithm>
#include <cmath>

#include "frameworks/onnx/dialect/dtype.h"

namespace graphmatch::onnx {
namespace {

bool isDType(const Term& term) { return term.is(Term::Kind::Enum) && term.enumKind() == Term::EnumKind::DType; }

int64_t integerOf(const Term& term) {
  if (isDType(term)) return codeOfDtype(dtypeNamed(term.text()).value_or(DType::Unknown));
  return term.is(Term::Kind::Float) ? static_cast<int64_t>(term.asFloat()) : term.asInt();
}

/// Whether an attribute of the kind `item`, or a list of such, can hold `term` without loss.
bool fits(const Term& term, AttributeKind item) {
  constexpr double kLargestExactInteger = 0x1p53;
  switch (term.kind()) {
    case Term::Kind::Bool:
    case Term::Kind::Int: return item == AttributeKind::Int || item == AttributeKind::Float;
    case Term::Kind::Float:
      return item == AttributeKind::Float ||
             (item == AttributeKind::Int && std::trunc(term.asFloat()) == term.asFloat() &&
              std::abs(term.asFloat()) <= kLargestExactInteger);
    case Term::Kind::Enum: return item == (isDType(term) ? AttributeKind::Int : AttributeKind::String);
    case Term::Kind::String: return item == AttributeKind::String;
    case Term::Kind::Tensor: return item == AttributeKind::Tensor;
    case Term::Kind::Graph: return item == AttributeKind::Graph;
    default: return false;
  }
}

std::optional<AttributeKind> expectedItem(const Term& term, const Parameter* parameter) {
  if (term.wire() > 0 && term.wire() <= static_cast<int>(AttributeKind::Graphs)) {
    return itemOf(static_cast<AttributeKind>(term.wire()));
  }
  switch (parameter ? parameter->type : Parameter::Type::Any) {
    case Parameter::Type::Float: return AttributeKind::Float;
    case Parameter::Type::Int: return AttributeKind::Int;
    case Parameter::Type::String: return AttributeKind::String;
    default: return std::nullopt;
  }
}

std::span<const Term> itemsOrSelf(const Term& term) {
  return term.is(Term::Kind::List) ? term.items() : std::span(&term, 1);
}

}  // namespace

std::optional<AttributeKind> attributeKindOf(const Term& term, const Parameter* parameter) {
  if (term.is(Term::Kind::Opaque)) return AttributeKind::Opaque;
  const std::span<const Term> items = itemsOrSelf(term);
  const bool asList = term.is(Term::Kind::List) || (parameter && parameter->isList && term.wire() == 0);
  const auto holding = [&](AttributeKind item) -> std::optional<AttributeKind> {
    if (!std::all_of(items.begin(), items.end(), [&](const Term& one) { return fits(one, item); })) return std::nullopt;
    return asList ? listOf(item) : item;
  };
  if (const std::optional<AttributeKind> expected = expectedItem(term, parameter)) {
    const std::optional<AttributeKind> kind = holding(*expected);
    // A signature is binding. The kind that the file gave is not, since an edit may have changed the term.
    if (kind || term.wire() == 0) return kind;
  }
  if (std::any_of(items.begin(), items.end(), [](const Term& one) { return one.is(Term::Kind::Float); })) {
    return holding(AttributeKind::Float);
  }
  for (const AttributeKind item :
       {AttributeKind::Int, AttributeKind::String, AttributeKind::Tensor, AttributeKind::Graph}) {
    if (const std::optional<AttributeKind> kind = holding(item)) return kind;
  }
  return std::nullopt;
}

Rope encodeAttribute(const Argument& argument, AttributeKind kind, std::string_view source, TensorWriter& tensors,
                     const GraphEncoder& encodeGraph) {
  Rope message;
  message.addText(pb::Attribute::kNameFieldNumber, argument.name);
  if (kind == AttributeKind::Opaque) {
    for (const Field& field : Fields(argument.term.text())) {
      if (field.number != pb::Attribute::kNameFieldNumber)
        message.append(tensors.copy(MessageKind::Attribute, field.whole));
    }
    return message;
  }
  const int number = valueFieldOf(kind);
  for (const Term& item : itemsOrSelf(argument.term)) {
    switch (itemOf(kind)) {
      case AttributeKind::Float: message.addFloat(number, static_cast<float>(item.asFloat())); break;
      case AttributeKind::Int: message.addInteger(number, integerOf(item)); break;
      case AttributeKind::String: message.addText(number, item.text()); break;
      case AttributeKind::Tensor: message.addMessage(number, tensors.encode(*item.asTensor())); break;
      default: message.addMessage(number, encodeGraph(*item.asGraph()));
    }
  }
  if (source.empty() || AttributeView(source).kind != kind) {
    message.addInteger(pb::Attribute::kKindFieldNumber, static_cast<int>(kind));
  } else {
    message.carry(source, {pb::Attribute::kNameFieldNumber, number});
  }
  return message;
}

}  // namespace graphmatch::onnx
