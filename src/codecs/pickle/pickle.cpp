#include "codecs/pickle/pickle.h"

#include <bit>

#include "base/text.h"

namespace graphmatch {

bool PyObject::isGlobal(std::string_view wantedModule, std::string_view wantedName) const {
  return is(Kind::Global) && module() == wantedModule && name() == wantedName;
}

PyObject* PyHeap::make(PyObject::Kind kind, std::vector<const PyObject*> parts) {
  return &objects_.emplace_back(PyObject{.kind = kind, .parts = std::move(parts)});
}

PyObject* PyHeap::integer(int64_t number) {
  return &objects_.emplace_back(PyObject{.kind = PyObject::Kind::Int, .number = number});
}

PyObject* PyHeap::boolean(bool flag) {
  PyObject* object = integer(flag ? 1 : 0);
  object->opcode = flag ? "\x88" : "\x89";
  return object;
}

PyObject* PyHeap::floating(double number) {
  std::string& opcode = texts_.emplace_back(1, static_cast<char>(PickleOpcode::BinFloat));
  for (int shift = 56; shift >= 0; shift -= 8) opcode += static_cast<char>(std::bit_cast<uint64_t>(number) >> shift);
  return &objects_.emplace_back(PyObject{.opcode = opcode});
}

PyObject* PyHeap::none() { return &objects_.emplace_back(PyObject{.opcode = "N"}); }

PyObject* PyHeap::string(std::string_view text) {
  return &objects_.emplace_back(PyObject{.kind = PyObject::Kind::String, .text = texts_.emplace_back(text)});
}

PyObject* PyHeap::global(std::string_view module, std::string_view name) {
  PyObject* object = string(cat(module, '\n', name));
  object->kind = PyObject::Kind::Global;
  return object;
}

PyObject* PyHeap::call(const PyObject* callee, std::vector<const PyObject*> arguments) {
  return make(PyObject::Kind::Call, {callee, tuple(std::move(arguments))});
}

}  // namespace graphmatch
