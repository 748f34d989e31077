#include <nanobind/stl/vector.h>

#include <array>

#include "bindings.h"

namespace gm::python {
namespace {

using graphmatch::Bytes;
using graphmatch::Tensor;

/// Lends the bytes to NumPy. Since it refuses a writable buffer, no array of them can be made writable.
int lendBytes(PyObject* self, Py_buffer* view, int flags) {
  if (!nb::inst_ready(self)) {
    PyErr_SetString(PyExc_BufferError, "the object is not initialised");
    return -1;
  }
  const Bytes& bytes = *nb::inst_ptr<Bytes>(self);
  char* start = const_cast<char*>(bytes.empty() ? "" : bytes.data());
  return PyBuffer_FillInfo(view, self, start, static_cast<Py_ssize_t>(bytes.size()), /*readonly=*/1, flags);
}

Tensor makeTensor(nb::handle dtype, std::vector<int64_t> dims, const nb::bytes& data) {
  const std::string name = fromStr(dtype);
  const std::optional<graphmatch::DType> known = graphmatch::dtypeNamed(name);
  if (!known) nb::raise_type_error("an array of %s cannot be a tensor", name.c_str());
  Tensor tensor{.dtype = *known,
                .dims = std::move(dims),
                .storage = graphmatch::Storage::of(Bytes(std::string(data.c_str(), data.size())))};
  orFail(tensor.validate());
  return tensor;
}

Bytes storageOf(const Tensor& tensor) {
  if (tensor.elementCount() == 0) return {};
  if (!tensor.storage) throw Failure("the tensor has no data");
  return withoutGil(
      [&](const Capture&) { return copiedIfSmall(orFail(tensor.storage->read(tensor.storage->size()))); });
}

Bytes doublesOf(const Tensor& tensor) {
  const std::vector<double> numbers = withoutGil([&](const Capture&) { return orFail(tensor.toDoubles()); });
  return Bytes(std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)));
}

}  // namespace

void bindTensors(nb::module_& module) {
  static const std::array<PyType_Slot, 2> slots = {{{Py_bf_getbuffer, reinterpret_cast<void*>(lendBytes)}, {}}};
  const nb::class_<Bytes> bytes(module, "Bytes", nb::type_slots(slots.data()));

  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("dtype", [](const Tensor& tensor) { return toStr(nameOf(tensor.dtype)); })
      .def_prop_ro("has_data", [](const Tensor& tensor) { return tensor.storage != nullptr; })
      .def_ro("dims", &Tensor::dims)
      .def_ro("strides", &Tensor::strides)
      .def_ro("offset", &Tensor::offset)
      .def("storage", storageOf)
      .def("doubles", doublesOf);
  module.def("make_tensor", makeTensor);
}

}  // namespace gm::python
