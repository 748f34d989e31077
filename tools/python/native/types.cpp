#include <array>

#include "bindings.h"
#include "graphmatch/text/parser.h"

namespace gm::python {
namespace {

using graphmatch::Type;

nb::object sizeOf(const graphmatch::Dim& dim) {
  if (dim.isStatic()) return nb::int_(dim.size());
  return dim.isSymbolic() ? toStr(dim.expression()) : nb::none();
}

nb::object shapeOf(const Type& type) {
  if (!type.shape) return nb::none();
  nb::list sizes;
  for (const graphmatch::Dim& dim : *type.shape) sizes.append(sizeOf(dim));
  return nb::tuple(sizes);
}

nb::object dtypeOf(const Type& type) {
  return type.dtype == graphmatch::DType::Unknown ? nb::none() : toStr(nameOf(type.dtype));
}

const char* kindOf(const Type& type) {
  constexpr std::array kNames = {"unknown", "tensor", "int", "float", "bool", "none", "other"};
  return kNames.at(static_cast<size_t>(type.kind));
}

}  // namespace

void bindTypes(nb::module_& module) {
  const auto parse = [](Type* self, nb::handle text) { new (self) Type(orFail(graphmatch::parseType(fromStr(text)))); };
  const auto textOf = [](const Type& type) { return toStr(type.toString()); };
  const auto equal = [](const Type& first, const Type& second) { return first.toString() == second.toString(); };
  nb::class_<Type>(module, "Type", "What is known of a value. Two are equal if they are spelt alike.")
      .def("__init__", parse, nb::arg("text"))
      .def_prop_ro("kind", kindOf)
      .def_prop_ro("dtype", dtypeOf)
      .def_prop_ro("shape", shapeOf)
      .def("__eq__", equal, nb::is_operator())
      .def("__hash__", [=](const Type& type) { return nb::hash(textOf(type)); })
      .def("__str__", textOf)
      .def("__repr__", [=](const Type& type) { return nb::str("Type({!r})").format(textOf(type)); });
}

}  // namespace gm::python
