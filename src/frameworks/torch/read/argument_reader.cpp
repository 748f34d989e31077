#include "frameworks/torch/read/argument_reader.h"

#include <limits>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/read/type_reader.h"

namespace graphmatch::pt2 {

Term ArgumentReader::read(Json argument) {
  const Json member = argument.choice();
  const Variant* variant = variantOf(member);
  if (!variant) {
    unknowns_.report("argument kind", member.key());
    return readUnknown(argument);
  }
  const Term term = readNested(variant->element, variant->depth, member);
  // A lone Opaque is a number that this version cannot represent, or cannot name.
  bool understood = true;
  if (variant->element != Element::Dict) {
    forEachLeaf(term, [&](const Term& leaf) { understood = understood && !leaf.is(Term::Kind::Opaque); });
  }
  if (understood) return term.withWire(variant->wire());
  unknowns_.report("argument", argument.raw());
  return readUnknown(argument);
}

Term ArgumentReader::readNested(Element element, int depth, Json payload) {
  if (depth == 0) return readElement(element, payload);
  const size_t count = payload.array().size();
  Term* items = scratch_.allocate<Term>(count);
  Term* next = items;
  for (const Json item : payload) new (next++) Term(readNested(element, depth - 1, item));
  return Term::list({items, count});
}

Term ArgumentReader::readElement(Element element, Json payload) {
  switch (element) {
    case Element::None: break;
    case Element::Tensor:
    case Element::Object: return readValue(payload.required("name"));
    case Element::OptionalTensor:
    case Element::SymInt:
    case Element::SymFloat:
    case Element::SymBool: return readValueOrLiteral(payload.choice());
    case Element::Int: {
      if (const std::optional<int64_t> number = payload.maybeInteger()) return Term::integer(*number);
      // To Python a bool is an int.
      return payload.raw() == "true" || payload.raw() == "false" ? Term::boolean(payload.boolean()) : Term::opaque({});
    }
    case Element::Float: return Term::floating(payload.number());
    case Element::Bool: return Term::boolean(payload.boolean());
    case Element::String: return Term::string(payload.text());
    case Element::DType: return readEnum(Term::EnumKind::DType, payload);
    case Element::Layout: return readEnum(Term::EnumKind::Layout, payload);
    case Element::MemoryFormat: return readEnum(Term::EnumKind::MemoryFormat, payload);
    case Element::Device: return Term::enumerator(Term::EnumKind::Device, scratch_.copy(readDevice(payload)));
    case Element::Operator:
      return Term::enumerator(Term::EnumKind::Operator, scratch_.copy(opOfTarget(payload.text())));
    case Element::Graph:
      return Term::graph(context_.readNested(payload.required("name").text(), payload.required("graph")));
    case Element::Complex: {
      const Term parts[] = {Term::floating(payload.required("real").number()),
                            Term::floating(payload.required("imag").number())};
      return listOf(parts, Term::ListKind::Complex);
    }
    case Element::Dict: return readDict(payload);
  }
  return {};
}

Term ArgumentReader::readValueOrLiteral(Json member) {
  if (member.hasKey("as_name") || (member.hasKey("as_tensor") && member.isString())) return readValue(member);
  const Variant* variant = variantOf(member);
  const bool isPlain = variant && variant->depth == 0 && variant->element <= Element::Bool &&
                       variant->element != Element::OptionalTensor;
  return isPlain ? readElement(variant->element, member) : Term::opaque({});
}

Term ArgumentReader::readValue(Json name) {
  Value* value = context_.valueNamed(name.text());
  if (!value) failCorrupt("the graph reads ", quote(name.text()), " before anything defines it");
  return Term::value(value);
}

Term ArgumentReader::readEnum(Term::EnumKind kind, Json number) {
  const std::optional<std::string_view> name = enumName(kind, number.integer());
  return name ? Term::enumerator(kind, *name) : Term::opaque({});
}

Term ArgumentReader::readDict(Json members) {
  std::vector<Term> items;
  for (const Json member : members) {
    items.push_back(Term::string(member.key()));
    items.push_back(read(member));
  }
  return listOf(items, Term::ListKind::Dict);
}

Term ArgumentReader::readUnknown(Json argument) {
  // Each value's wire is its place among the possible names, so that the writer can put its new name there.
  std::vector<Term> items = {Term::opaque(argument.raw())};
  const std::vector<Json> names = possibleNamesIn(argument);
  if (names.size() > std::numeric_limits<uint16_t>::max()) {
    failWith(overLimit("an argument of an unknown kind mentions too many names"));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    Value* value = context_.valueNamed(names[i].text());
    if (value) items.push_back(Term::value(value).withWire(static_cast<uint16_t>(i)));
  }
  return listOf(items, Term::ListKind::Unknown);
}

Term ArgumentReader::listOf(std::span<const Term> items, Term::ListKind kind) {
  return Term::list(scratch_.copy(items), kind);
}

}  // namespace graphmatch::pt2
