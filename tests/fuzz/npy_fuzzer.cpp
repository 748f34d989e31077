#include <cstdint>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/tensors.h"
#include "fuzz/entry.h"
#include "io/npy.h"

namespace graphmatch {
namespace {

/// An array that is read must be safe to compute with.
absl::Status checkArray(std::string content) {
  const compute::Budget budget(1 << 24, UINT64_MAX, 0);
  const Tensor tensor = npy::read(Bytes(std::move(content)));
  GM_CHECK(compute::arrayOf(tensor).count() == tensor.elementCount());
  return absl::OkStatus();
}

}  // namespace

void checkInput(std::string_view input) {
  guarded([&] { return checkArray(std::string(input)); }).IgnoreError();
}

}  // namespace graphmatch
