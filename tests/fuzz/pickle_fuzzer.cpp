#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/saved_object.h"
#include "fuzz/entry.h"
#include "fuzz/pt2_checks.h"

namespace graphmatch::pt2 {
namespace {

/// The tensors of a pickle must be safe to look at, and writing and reading it again must not crash.
absl::Status checkPickle(std::string_view pickle) {
  const std::string storage(64, '\1');
  const Bytes inner = archiveOf({{"a/data.pkl", pickle}, {"a/data/0", storage}, {"a/data/1", storage}});
  ReadTotals totals;
  SavedObject saved(orFail(ZipReader::open(archiveOf({{"saved", inner.view()}}))).entries().front(), totals);
  for (const PyObject* leaf : saved.leaves()) {
    if (const std::optional<Tensor> tensor = saved.tensorOf(leaf)) GM_CHECK(tensor->toDoubles(16).ok());
  }
  PyHeap heap;
  const Pickle again = toPickle(saved.root());
  unpickle(again.bytes, heap, totals.pickleItems);
  return absl::OkStatus();
}

}  // namespace
}  // namespace graphmatch::pt2

namespace graphmatch {

void checkInput(std::string_view input) {
  guarded([&] { return pt2::checkPickle(input); }).IgnoreError();
}

}  // namespace graphmatch
