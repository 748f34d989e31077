#include "frameworks/torch/write/saved_object_writer.h"

#include "codecs/zip/writer.h"
#include "compute/dims.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/tensor_entry.h"
#include "ir/spelling.h"

namespace graphmatch::pt2 {

const PyObject* SavedObjectWriter::noHooks() { return heap_.call(heap_.global("collections", "OrderedDict"), {}); }

std::string SavedObjectWriter::freshKey() {
  while (base_ && base_->zip().find(cat(base_->folder(), "data/", nextKey_))) ++nextKey_;
  return cat(nextKey_++);
}

const PyObject* SavedObjectWriter::tensor(const Tensor& tensor, std::string_view device) {
  return view(tensor, tensor.dims, compute::rowMajorStrides(tensor.dims), device);
}

const PyObject* SavedObjectWriter::tupleOf(std::span<const int64_t> numbers) {
  std::vector<const PyObject*> items;
  items.reserve(numbers.size());
  for (const int64_t number : numbers) items.push_back(heap_.integer(number));
  return heap_.tuple(std::move(items));
}

const PyObject* SavedObjectWriter::view(const Tensor& tensor, std::span<const int64_t> dims,
                                        std::span<const int64_t> strides, std::string_view device) {
  const std::string key = freshKey();
  storages_.emplace_back(key, tensor);
  const std::string_view storageClass = storageClassOf(tensor.dtype);
  const bool isTyped = !storageClass.empty();
  const PyObject* id =
      heap_.tuple({heap_.string("storage"),
                   isTyped ? heap_.global("torch", storageClass) : heap_.global("torch.storage", "UntypedStorage"),
                   heap_.string(key), heap_.string(device),
                   heap_.integer(isTyped ? tensor.elementCount() : static_cast<int64_t>(tensor.byteSize()))});

  std::vector<const PyObject*> arguments = {heap_.make(PyObject::Kind::Persistent, {id}),
                                            heap_.integer(0),
                                            tupleOf(dims),
                                            tupleOf(strides),
                                            heap_.boolean(false),
                                            noHooks()};
  if (!isTyped) arguments.push_back(heap_.global("torch", longNameOf(tensor.dtype)));
  return heap_.call(heap_.global("torch._utils", isTyped ? "_rebuild_tensor_v2" : "_rebuild_tensor_v3"),
                    std::move(arguments));
}

const PyObject* SavedObjectWriter::parameter(const PyObject* tensor, bool requiresGrad) {
  return heap_.call(heap_.global("torch._utils", "_rebuild_parameter"),
                    {tensor, heap_.boolean(requiresGrad), noHooks()});
}

void SavedObjectWriter::write(const PyObject* root, Output& out) const {
  const std::string_view folder = base_ ? base_->folder() : "archive/";
  Pickle pickle = toPickle(root);
  StringSet needed;
  for (const PyObject* persistent : pickle.persistent) needed.insert(cat(folder, "data/", storageKeyOf(persistent)));

  ZipWriter zip(out);
  orFail(zip.add(cat(folder, "data.pkl"), Bytes(std::move(pickle.bytes))));
  if (base_) {
    const std::string storageFolder = cat(folder, "data/");
    for (const ZipEntry& entry : base_->zip().entries()) {
      // A format version promises that the place of each storage follows from the pickle.
      const bool isOutdated = entry.name == cat(folder, "data.pkl") || entry.name == cat(folder, ".format_version");
      if (isOutdated || (entry.name.starts_with(storageFolder) && !needed.contains(entry.name))) continue;
      orFail(zip.copy(entry.name, entry));
    }
  } else {
    orFail(zip.add(cat(folder, "byteorder"), Bytes(std::string("little"))));
    orFail(zip.add(cat(folder, "version"), Bytes(std::string("3\n"))));
  }
  for (const auto& [key, tensor] : storages_) addTensorEntry(zip, cat(folder, "data/", key), tensor);
  orFail(zip.finish());
}

}  // namespace graphmatch::pt2
