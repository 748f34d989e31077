#pragma once

#include <memory>
#include <string>

#include "fuzz/entry.h"
#include "graphmatch/io/io.h"
#include "graphmatch/run/run.h"

namespace graphmatch {

/// Far below the defaults, since instrumented kernels are slow.
inline constexpr RunLimits kFuzzRunLimits{.bytes = 8 << 20, .steps = 5'000'000, .iterations = 50};

/// The model that a fuzzer's input is, in whichever format; or null.
inline std::unique_ptr<Model> anyModelIn(std::string_view input) {
  absl::StatusOr<std::unique_ptr<Model>> model = loadModel(Bytes(std::string(input)), kNowhere);
  return model.ok() ? *std::move(model) : nullptr;
}

}  // namespace graphmatch
