#include <cstdint>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbolic.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace graphmatch::pt2;
  graphmatch::guarded([&] {
    const std::string infix = toInfix({reinterpret_cast<const char*>(data), size});
    for (const std::string_view symbol : symbolsIn(infix)) GM_CHECK(!symbol.empty());
    return absl::OkStatus();
  }).IgnoreError();
  return 0;
}
