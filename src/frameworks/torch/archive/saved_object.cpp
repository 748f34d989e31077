#include "frameworks/torch/archive/saved_object.h"

#include <span>
#include <utility>

#include "frameworks/torch/archive/archive.h"
#include "frameworks/torch/archive/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

using PyKind = PyObject::Kind;
using PyObjects = std::span<const PyObject* const>;

constexpr std::pair<DType, std::string_view> kStorageClasses[] = {
    {DType::F32, "FloatStorage"}, {DType::F64, "DoubleStorage"},       {DType::F16, "HalfStorage"},
    {DType::I64, "LongStorage"},  {DType::BF16, "BFloat16Storage"},    {DType::I32, "IntStorage"},
    {DType::I16, "ShortStorage"}, {DType::I8, "CharStorage"},          {DType::U8, "ByteStorage"},
    {DType::Bool, "BoolStorage"}, {DType::C64, "ComplexFloatStorage"}, {DType::C128, "ComplexDoubleStorage"}};

/// The arguments of the call that makes the data of a tensor, without the calls that dress it as a parameter or give
/// it attributes. `callee` becomes null if a subclass takes part, whose meaning only its code knows.
PyObjects innermostRebuild(const PyObject* object, const PyObject*& callee) {
  callee = nullptr;
  if (!object->is(PyKind::Call)) return {};
  const PyObject* function = object->parts[0];
  PyObjects arguments = object->parts[1]->parts;
  for (int depth = 0; depth < limits::kTermNesting && !arguments.empty(); ++depth) {
    if (function->isGlobal("torch._tensor", "_rebuild_from_type_v2")) {
      if (arguments.size() < 3 || !arguments[1]->isGlobal("torch", "Tensor")) return {};
      function = arguments[0];
      arguments = arguments[2]->parts;
    } else if (function->isGlobal("torch._utils", "_rebuild_parameter") ||
               function->isGlobal("torch._utils", "_rebuild_parameter_with_state")) {
      if (!arguments[0]->is(PyKind::Call)) return {};
      function = arguments[0]->parts[0];
      arguments = arguments[0]->parts[1]->parts;
    } else {
      callee = function;
      return arguments;
    }
  }
  return {};
}

int64_t integerOf(const PyObject* object) {
  if (!object->is(PyKind::Int)) failCorrupt("a pickled tensor has a size that is no integer");
  return object->number;
}

std::vector<int64_t> integersOf(const PyObject* tuple) {
  if (tuple->parts.size() > limits::kRank) failWith(overLimit("a tensor has more than ", limits::kRank, " dimensions"));
  std::vector<int64_t> numbers;
  numbers.reserve(tuple->parts.size());
  for (const PyObject* item : tuple->parts) numbers.push_back(integerOf(item));
  return numbers;
}

DType dtypeOfStorage(const PyObject* storageClass) {
  for (const auto& [dtype, name] : kStorageClasses) {
    if (storageClass->isGlobal("torch", name)) return dtype;
  }
  return DType::Unknown;
}

/// The children of a container; nothing for a leaf.
std::optional<std::vector<const PyObject*>> childrenOf(const PyObject* object) {
  if (object->is(PyKind::Tuple)) return object->parts;
  const bool isInstance = object->is(PyKind::Call) || object->is(PyKind::New);
  if (isPickledTensor(object) || (!isInstance && !object->is(PyKind::List) && !object->is(PyKind::Dict))) {
    return std::nullopt;
  }
  std::vector<const PyObject*> children = object->added;
  for (size_t i = 1; i < object->entries.size(); i += 2) children.push_back(object->entries[i]);
  if (children.empty() && isInstance) children = {object->state ? object->state : object->parts[1]};
  return children;
}

void collectLeaves(const PyObject* object, int depth, size_t& visits, std::vector<const PyObject*>& leaves) {
  if (depth > limits::kTermNesting || ++visits > limits::kPickleItems) {
    failWith(overLimit("the example inputs nest more than ", limits::kTermNesting, " levels deep or have more than ",
                       limits::kPickleItems, " items"));
  }
  const std::optional<std::vector<const PyObject*>> children = childrenOf(object);
  if (!children) return leaves.push_back(object);
  for (const PyObject* child : *children) collectLeaves(child, depth + 1, visits, leaves);
}

}  // namespace

SavedObject::SavedObject(const ZipEntry& entry, ReadTotals& totals) : zip_(orFail(ZipReader::open(entry))) {
  if (!zip_.entries().empty()) folder_ = zip_.entries().front().name;
  folder_ = folder_.substr(0, folder_.find('/') + 1);
  const ZipEntry* pickle = zip_.find(cat(folder_, "data.pkl"));
  if (!pickle) failCorrupt(quote(entry.name), " holds no pickle");
  pickle_ = orFail(pickle->read());
  root_ = unpickle(pickle_.view(), heap_, totals.pickleItems);
}

std::optional<Tensor> SavedObject::tensorOf(const PyObject* object) {
  // (storage, offset, sizes, strides, requires_grad, hooks), then a dtype in v3, then perhaps flags.
  const PyObject* callee = nullptr;
  const PyObjects arguments = innermostRebuild(object, callee);
  const bool namesDType = callee && callee->isGlobal("torch._utils", "_rebuild_tensor_v3");
  const size_t count = namesDType ? 7 : 6;
  if (!callee || (!namesDType && !callee->isGlobal("torch._utils", "_rebuild_tensor_v2"))) return std::nullopt;
  if (arguments.size() < count || storageKeyOf(arguments[0]).empty()) return std::nullopt;
  const bool isNegatedOrConjugated = arguments.size() > count && !arguments[count]->entries.empty();
  const DType dtype = namesDType ? dtypeNamed(arguments[6]->name()).value_or(DType::Unknown)
                                 : dtypeOfStorage(arguments[0]->parts[0]->parts[1]);
  if (isNegatedOrConjugated || bitsOf(dtype) < 8) return std::nullopt;
  Tensor tensor{dtype, integersOf(arguments[2]), integersOf(arguments[3]), integerOf(arguments[1]),
                storageFor(storageKeyOf(arguments[0]))};
  orFail(tensor.validate());
  return tensor;
}

std::shared_ptr<const Storage> SavedObject::storageFor(std::string_view key) {
  checkPickledName(key);
  std::shared_ptr<const Storage>& storage = storages_[key];
  if (storage) return storage;
  const ZipEntry* entry = zip_.find(cat(folder_, "data/", key));
  if (!entry) failCorrupt("the pickled storage ", quote(key), " is missing");
  storage = storageOf(*entry);
  return storage;
}

std::vector<const PyObject*> SavedObject::leaves() const {
  std::vector<const PyObject*> leaves;
  size_t visits = 0;
  collectLeaves(root_, 0, visits, leaves);
  return leaves;
}

void checkPickledName(std::string_view name) {
  if (name.size() > limits::kPickledNameLength) {
    failWith(overLimit("a pickle has a name of more than ", limits::kPickledNameLength, " bytes"));
  }
}

bool isPickledTensor(const PyObject* object) {
  if (!object->is(PyKind::Call) || !object->parts[0]->is(PyKind::Global)) return false;
  const std::string_view name = object->parts[0]->name();
  return name.starts_with("_rebuild_") || name == "_reconstruct_fake_tensor";
}

std::string_view storageKeyOf(const PyObject* persistent) {
  if (!persistent->is(PyKind::Persistent)) return {};
  const PyObjects id = persistent->parts[0]->parts;  // ("storage", class, key, device, count)
  return id.size() >= 3 && id[0]->text == "storage" ? id[2]->text : std::string_view();
}

std::string_view storageClassOf(DType dtype) {
  for (const auto& [candidate, name] : kStorageClasses) {
    if (candidate == dtype) return name;
  }
  return {};
}

}  // namespace graphmatch::pt2
