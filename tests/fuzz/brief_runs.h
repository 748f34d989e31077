#pragma once

#include <cstdint>

#include "graphmatch/simplify/simplify.h"

namespace graphmatch {

/// Instrumented code takes a minute over the usual budget.
inline constexpr uint64_t kFuzzSteps = 200'000;

/// It may fail, since a model may be any nonsense.
inline void simplifyBriefly(Model& model, bool inlines) {
  SimplifyOptions options;
  options.maxSteps = kFuzzSteps;
  options.inlines = inlines;
  simplify(model, options).IgnoreError();
}

}  // namespace graphmatch
