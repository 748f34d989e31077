#include "terms.h"

#include <algorithm>
#include <array>

#include "graphmatch/base/limits.h"

namespace gm::python {
namespace {

using graphmatch::Term;

// In the order of the enumerators.
constexpr std::array<std::string_view, 5> kEnumKinds = {"dtype", "layout", "memory_format", "device", "operator"};

Term::EnumKind enumKindNamed(const std::string& name) {
  const auto found = std::find(kEnumKinds.begin(), kEnumKinds.end(), name);
  if (found == kEnumKinds.end()) throw Failure("no kind of enum is called " + graphmatch::quote(name));
  return static_cast<Term::EnumKind>(found - kEnumKinds.begin());
}

nb::object objectOfList(const Term& list, const Access& access) {
  nb::list items;
  for (const Term& item : list.items()) items.append(objectOf(item, access));
  if (list.listKind() == Term::ListKind::Dict) return nb::make_tuple("dict", items);
  if (list.listKind() == Term::ListKind::Complex) return nb::make_tuple("complex", items);
  return items;
}

int64_t integerOf(nb::handle number) {
  const int64_t integer = PyLong_AsLongLong(number.ptr());
  if (PyErr_Occurred()) nb::raise_python_error();
  return integer;
}

}  // namespace

nb::object objectOf(const Term& term, const Access& access) {
  switch (term.kind()) {
    case Term::Kind::None: break;
    case Term::Kind::Value: return nb::make_tuple("value", access.handleOf(term.asValue()));
    case Term::Kind::Bool: return nb::bool_(term.asBool());
    case Term::Kind::Int: return nb::int_(term.asInt());
    case Term::Kind::Float: return nb::float_(term.asFloat());
    case Term::Kind::String: return toStr(term.text());
    case Term::Kind::Enum:
      return nb::make_tuple("enum", toStr(kEnumKinds.at(static_cast<size_t>(term.enumKind()))), toStr(term.text()));
    case Term::Kind::List: return objectOfList(term, access);
    case Term::Kind::Tensor: return nb::cast(*term.asTensor(), nb::rv_policy::copy);
    case Term::Kind::Graph: return nb::make_tuple("graph", access.handleOf(term.asGraph()));
    case Term::Kind::Opaque: return nb::bytes(term.text().data(), term.text().size());
  }
  return nb::none();
}

Term TermMaker::termOf(nb::handle object, int depth) {
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return Term::boolean(nb::cast<bool>(object));
  if (nb::isinstance<nb::int_>(object)) return Term::integer(integerOf(object));
  if (nb::isinstance<nb::float_>(object)) return Term::floating(nb::cast<double>(object));
  if (nb::isinstance<nb::str>(object)) return Term::string(textOf(object));
  if (nb::isinstance<nb::list>(object)) return listOf(object, Term::ListKind::Plain, depth);
  if (nb::isinstance<nb::tuple>(object)) return taggedTermOf(nb::borrow<nb::tuple>(object), depth);
  if (nb::isinstance<graphmatch::Tensor>(object))
    return Term::tensor(tensors_.emplace_back(nb::cast<graphmatch::Tensor>(object)));
  nb::raise_type_error("an object of type %s cannot be an argument", nb::inst_name(object).c_str());
}

Term TermMaker::taggedTermOf(const nb::tuple& tagged, int depth) {
  const auto item = [&](int index) -> nb::object { return tagged.attr("__getitem__")(index); };
  const std::string tag = fromStr(item(0));
  if (tag == "value") return Term::value(access_.value(nb::cast<Handle>(item(1))));
  if (tag == "enum") return Term::enumerator(enumKindNamed(fromStr(item(1))), textOf(item(2)));
  return listOf(item(1), tag == "dict" ? Term::ListKind::Dict : Term::ListKind::Complex, depth);
}

Term TermMaker::listOf(nb::handle items, Term::ListKind kind, int depth) {
  if (depth == graphmatch::limits::kTermNesting) throw Failure("the lists of an argument are nested too deep");
  std::vector<Term> terms;
  for (const nb::handle item : items) terms.push_back(termOf(item, depth + 1));
  return Term::list(lists_.emplace_back(std::move(terms)), kind);
}

}  // namespace gm::python
