#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "dialect/size.h"

namespace graphmatch {

/// Two shapes that are broadcast together, as in NumPy.
struct Broadcast {
  /// The shape of the result on every run on which the two fit.
  Sizes sizes;

  /// Whether they are certain to fit: each pair of sizes is equal, or has a 1.
  bool alwaysFits = true;

  /// A pair of numbers because of which they never fit.
  std::optional<std::pair<int64_t, int64_t>> clash;
};

Broadcast broadcastTogether(std::span<const Size> a, std::span<const Size> b);

}  // namespace graphmatch
