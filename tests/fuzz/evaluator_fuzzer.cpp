#include "base/status.h"
#include "fuzz/any_model.h"
#include "fuzz/entry.h"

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

void checkInput(std::string_view input) {
  if (const auto model = anyModelIn(input)) checkRun(*model);
}

}  // namespace graphmatch
