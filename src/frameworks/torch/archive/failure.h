#pragma once

#include "base/failure.h"

namespace graphmatch::pt2 {

/// Fails for a file that PyTorch cannot have written.
template <typename... Pieces>
[[noreturn]] void failCorrupt(const Pieces&... pieces) {
  failWith(absl::DataLossError(cat("the archive is corrupt: ", pieces...)));
}

}  // namespace graphmatch::pt2
