#pragma once

#include <string_view>

#include "base/malformed.h"

namespace graphmatch::pt2 {

/// The error for a file that PyTorch cannot have written. It is also the FaultWording of this format.
inline absl::Status corruptArchive(std::string_view fault) {
  return absl::DataLossError(cat("the archive is corrupt: ", fault));
}

template <typename... Pieces>
[[noreturn]] void failCorrupt(const Pieces&... pieces) {
  failWith(corruptArchive(cat(pieces...)));
}

}  // namespace graphmatch::pt2
