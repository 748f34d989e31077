#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frameworks/torch/archive/saved_object.h"
#include "graphmatch/base/output.h"

namespace graphmatch::pt2 {

/// Writes what `torch.load` reads, from new objects and those of an earlier SavedObject.
class SavedObjectWriter {
 public:
  /// `base` may be null.
  explicit SavedObjectWriter(const SavedObject* base) : base_(base) {}

  PyHeap& heap() { return heap_; }

  /// An object for a contiguous copy of `tensor`, whose data is fetched only when it is written.
  const PyObject* tensor(const Tensor& tensor, std::string_view device);

  /// A view with `dims` and `strides` of a new storage, which holds the elements of `tensor` in order.
  const PyObject* view(const Tensor& tensor, std::span<const int64_t> dims, std::span<const int64_t> strides,
                       std::string_view device);
  const PyObject* parameter(const PyObject* tensor, bool requiresGrad);

  /// Writes `root` and the storages that it refers to.
  void write(const PyObject* root, Output& out) const;

 private:
  const PyObject* noHooks();
  const PyObject* tupleOf(std::span<const int64_t> numbers);
  std::string freshKey();

  const SavedObject* base_;
  PyHeap heap_;
  std::vector<std::pair<std::string, Tensor>> storages_;
  size_t nextKey_ = 0;
};

}  // namespace graphmatch::pt2
