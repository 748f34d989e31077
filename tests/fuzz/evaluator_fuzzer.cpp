#include "base/status.h"
#include "fuzz/any_model.h"

namespace graphmatch {
namespace {

/// A run gives tensors that can be read, or an error.
void checkRun(const Model& model) {
  RunOptions options;
  options.limits = kFuzzRunLimits;
  const absl::StatusOr<RunResult> result = runModel(model, options);
  if (!result.ok()) return;
  for (const NamedTensor& output : result->outputs) {
    GM_CHECK(output.tensor.validate().ok());
    output.tensor.toDoubles(64).IgnoreError();
  }
}

}  // namespace
}  // namespace graphmatch

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto model = graphmatch::anyModelIn(data, size)) graphmatch::checkRun(*model);
  return 0;
}
