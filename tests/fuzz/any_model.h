#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "graphmatch/base/logger.h"
#include "graphmatch/io/io.h"
#include "graphmatch/run/run.h"

namespace graphmatch {

/// Far below the defaults, since instrumented kernels are slow.
inline constexpr RunLimits kFuzzRunLimits{.bytes = 8 << 20, .steps = 5'000'000, .iterations = 50};

/// The model that a fuzzer's input is, in whichever format; or null. It finds no files beside it.
inline std::unique_ptr<Model> anyModelIn(const uint8_t* data, size_t size) {
  Logger::instance().setLevel(LogLevel::Off);
  const Bytes content(std::string(reinterpret_cast<const char*>(data), size));
  absl::StatusOr<std::unique_ptr<Model>> model = loadModel(content, "/nonexistent/model");
  return model.ok() ? *std::move(model) : nullptr;
}

}  // namespace graphmatch
