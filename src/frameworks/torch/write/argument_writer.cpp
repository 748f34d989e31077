#include "frameworks/torch/write/argument_writer.h"

#include <algorithm>
#include <cmath>

#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/failure.h"
#include "ir/spelling.h"

namespace graphmatch::pt2 {
namespace {

bool isListOf(const Term& term, Term::ListKind kind) { return term.is(Term::Kind::List) && term.listKind() == kind; }

/// Whether `term` can be spelt as `element` inside `depth` lists. `asRead` is for the variant that the file gave it.
bool fits(const Term& term, Element element, int depth, bool asRead) {
  if (depth > 0) {
    const auto itemFits = [&](const Term& item) { return fits(item, element, depth - 1, asRead); };
    return isListOf(term, Term::ListKind::Plain) && std::all_of(term.items().begin(), term.items().end(), itemFits);
  }
  const auto holds = [&](Type::Kind kind) {
    const Value* value = term.asValue();
    if (!value || value->role() == Role::Literal) return false;
    return value->type().kind == kind || (asRead && value->type().kind == Type::Kind::Unknown);
  };
  const auto names = [&](Term::EnumKind kind) { return term.is(Term::Kind::Enum) && term.enumKind() == kind; };
  const bool isInt = term.is(Term::Kind::Int) || (asRead && term.is(Term::Kind::Bool));
  switch (element) {
    case Element::None: return term.isNone();
    case Element::Tensor: return holds(Type::Kind::Tensor);
    case Element::OptionalTensor: return holds(Type::Kind::Tensor) || term.isNone();
    case Element::Int: return isInt;
    case Element::Float: return term.isNumber();
    case Element::Bool: return term.is(Term::Kind::Bool);
    case Element::String: return term.is(Term::Kind::String);
    case Element::SymInt: return holds(Type::Kind::Int) || isInt;
    case Element::SymFloat: return holds(Type::Kind::Float) || term.isNumber();
    case Element::SymBool: return holds(Type::Kind::Bool) || term.is(Term::Kind::Bool);
    case Element::DType: return names(Term::EnumKind::DType);
    case Element::Layout: return names(Term::EnumKind::Layout);
    case Element::MemoryFormat: return names(Term::EnumKind::MemoryFormat);
    case Element::Device: return names(Term::EnumKind::Device);
    case Element::Operator: return names(Term::EnumKind::Operator);
    case Element::Graph: return term.is(Term::Kind::Graph);
    case Element::Object: return holds(Type::Kind::Other);
    case Element::Complex: return isListOf(term, Term::ListKind::Complex) && term.items().size() == 2;
    case Element::Dict: return isListOf(term, Term::ListKind::Dict) && term.items().size() % 2 == 0;
  }
  return false;
}

[[noreturn]] void failToSpell(const Term& term) {
  forEachLeaf(term, [](const Term& leaf) {
    if (leaf.asTensor()) fail("a .pt2 has no tensor literals; add the tensor as a weight");
    if (leaf.asValue() && leaf.asValue()->type().kind == Type::Kind::Unknown) {
      fail(quote(leaf.asValue()->name()), " has no type, and a .pt2 needs one for each value");
    }
  });
  fail("this release of PyTorch has no way to store the argument ", printable(spell(term)));
}

}  // namespace

const Variant* variantFor(const Term& term, const Spelling& spelling) {
  const Variant* own = variantOf(term.wire());
  // An integer that took the place of a float stays an integer.
  const bool changedKind = own && own->element == Element::Float && term.is(Term::Kind::Int);
  if (own && !changedKind && fits(term, own->element, own->depth, true)) return own;
  for (const Variant& variant : variants()) {
    if (variant.since <= spelling.release && fits(term, variant.element, variant.depth, false)) return &variant;
  }
  return nullptr;
}

void ArgumentWriter::write(const Term& term) {
  if (isListOf(term, Term::ListKind::Unknown) && !term.items().empty()) return writeUnknown(term);
  const Variant* variant = variantFor(term, spelling_);
  if (!variant) failToSpell(term);
  json_.beginObject().key(variant->name);
  writeInLists(variant->element, variant->depth, term);
  json_.endObject();
}

void ArgumentWriter::writeInLists(Element element, int depth, const Term& term) {
  if (depth == 0) return writeElement(element, term);
  json_.beginArray();
  for (const Term& item : term.items()) writeInLists(element, depth - 1, item);
  json_.endArray();
}

void ArgumentWriter::writeElement(Element element, const Term& term) {
  const std::span<const Term> items = term.items();
  switch (element) {
    case Element::None: json_.raw(spelling_.none()); break;
    case Element::Tensor: json_.beginObject().member("name", context_.nameOf(term.asValue())).endObject(); break;
    case Element::OptionalTensor: writeValueOrLiteral(Element::None, term); break;
    case Element::SymInt: writeValueOrLiteral(Element::Int, term); break;
    case Element::SymFloat: writeValueOrLiteral(Element::Float, term); break;
    case Element::SymBool: writeValueOrLiteral(Element::Bool, term); break;
    case Element::Int:
    case Element::Bool:
      if (term.is(Term::Kind::Bool)) {
        json_.value(term.asBool());
      } else {
        json_.value(term.asInt());
      }
      break;
    case Element::Float: writeFloat(json_, spelling_, term.asFloat()); break;
    case Element::String: json_.value(term.text()); break;
    case Element::DType:
    case Element::Layout:
    case Element::MemoryFormat: writeEnum(json_, spelling_, term.enumKind(), term.text()); break;
    case Element::Device: writeDevice(json_, spelling_, term.text()); break;
    case Element::Operator: json_.value(targetOfOp(term.text())); break;
    case Element::Graph: context_.writeNested(*term.asGraph()); break;
    case Element::Object:
      json_.beginObject().member("name", context_.nameOf(term.asValue()));
      json_.member("class_fqn", term.asValue()->type().description).endObject();
      break;
    case Element::Complex:
      writeFloat(json_.beginObject().key("real"), spelling_, items[0].asFloat());
      writeFloat(json_.key("imag"), spelling_, items[1].asFloat());
      json_.endObject();
      break;
    case Element::Dict:
      json_.beginObject();
      for (size_t i = 0; i < items.size(); i += 2) {
        json_.key(items[i].text());
        write(items[i + 1]);
      }
      json_.endObject();
      break;
  }
}

void ArgumentWriter::writeValueOrLiteral(Element literal, const Term& term) {
  json_.beginObject();
  if (!term.asValue()) {
    const auto isPlain = [&](const Variant& variant) { return variant.element == literal && variant.depth == 0; };
    json_.key(std::find_if(variants().begin(), variants().end(), isPlain)->name);
    writeElement(literal, term);
  } else if (literal == Element::None && spelling_.wrapsOptionalTensors()) {
    json_.key("as_tensor");
    writeElement(Element::Tensor, term);
  } else {
    json_.member(literal == Element::None ? "as_tensor" : "as_name", context_.nameOf(term.asValue()));
  }
  json_.endObject();
}

void ArgumentWriter::writeUnknown(const Term& term) {
  const JsonSource source(term.items().front().text());
  const std::vector<Json> names = possibleNamesIn(source.json());
  std::vector<Respelling> changes;
  size_t firstFree = 0;
  for (const Term& item : term.items().subspan(1)) {
    if (!item.asValue() || item.wire() < firstFree || item.wire() >= names.size()) failToSpell(term);
    changes.push_back({names[item.wire()], context_.nameOf(item.asValue())});
    firstFree = item.wire() + size_t{1};
  }
  json_.raw(respelt(source.json(), changes));
}

void writeFloat(JsonWriter& json, const Spelling& spelling, double number) {
  if (std::isnan(number) && !spelling.quotesNan()) {
    json.raw("NaN");
  } else if (std::isinf(number) && !spelling.quotesInfinity()) {
    json.raw(number < 0 ? "-Infinity" : "Infinity");
  } else {
    json.value(number);
  }
}

void writeDevice(JsonWriter& json, const Spelling& spelling, std::string_view device) {
  const size_t colon = device.rfind(':');
  const std::optional<int64_t> index =
      colon == std::string_view::npos ? std::nullopt : parseInt(device.substr(colon + 1));
  json.beginObject().member("type", index ? device.substr(0, colon) : device);
  if (index) json.member("index", *index);
  if (!index && spelling.writesNulls()) json.key("index").null();
  json.endObject();
}

void writeEnum(JsonWriter& json, const Spelling& spelling, Term::EnumKind kind, std::string_view name) {
  const std::optional<int64_t> number = enumNumber(kind, name, spelling.release);
  if (!number) fail("this release of PyTorch cannot store ", quote(name));
  json.value(*number);
}

}  // namespace graphmatch::pt2
