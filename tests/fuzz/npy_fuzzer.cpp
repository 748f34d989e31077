#include <cstdint>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/tensors.h"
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
}  // namespace graphmatch

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphmatch::guarded([&] {
    return graphmatch::checkArray({reinterpret_cast<const char*>(data), size});
  }).IgnoreError();
  return 0;
}
