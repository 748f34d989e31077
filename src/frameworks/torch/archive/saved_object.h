#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/pickle/pickle.h"
#include "codecs/zip/reader.h"
#include "frameworks/torch/archive/read_totals.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::pt2 {

/// What `torch.save` writes: an archive of one pickle and the storages of its tensors.
class SavedObject {
 public:
  /// Opens an entry of another archive. No storage is touched, unless the entry has to be inflated.
  SavedObject(const ZipEntry& entry, ReadTotals& totals);

  const PyObject* root() const { return root_; }
  const ZipReader& zip() const { return zip_; }

  /// The folder of all its entries, with its slash.
  std::string_view folder() const { return folder_; }

  /// The tensor that `object` rebuilds, if it is a plain one with data.
  std::optional<Tensor> tensorOf(const PyObject* object);

  /// The leaves of the tuples, lists, dicts and dataclasses under the root, in the order that PyTorch flattens them.
  std::vector<const PyObject*> leaves() const;

 private:
  std::shared_ptr<const Storage> storageFor(std::string_view key);

  ZipReader zip_;
  std::string_view folder_;
  Bytes pickle_;
  PyHeap heap_;
  const PyObject* root_ = nullptr;
  ViewMap<std::shared_ptr<const Storage>> storages_;
};

/// Fails if the name of a tensor or a storage is too long.
void checkPickledName(std::string_view name);

/// Whether `object` rebuilds a tensor of any kind.
bool isPickledTensor(const PyObject* object);

/// The key of the storage that a Persistent object stands for; empty if it stands for something else.
std::string_view storageKeyOf(const PyObject* persistent);

/// The name of the class in `torch` whose storages hold `dtype`; empty if there is none.
std::string_view storageClassOf(DType dtype);

}  // namespace graphmatch::pt2
