#pragma once

#include <absl/status/status.h>

#include "frameworks/torch/archive/failure.h"

namespace graphmatch::pt2 {

/// How `work` ends, with a fault worded as the reader of a .pt2 words it.
template <typename Work>
absl::Status statusOf(const Work& work) {
  return guarded(corruptArchive, [&] {
    work();
    return absl::OkStatus();
  });
}

}  // namespace graphmatch::pt2
