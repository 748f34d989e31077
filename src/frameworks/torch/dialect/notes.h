#pragma once

#include <optional>

#include <absl/status/status.h>

#include "frameworks/torch/dialect/stride_doubts.h"

namespace graphmatch::aten {

/// What the dialect remembers about one model, in `Operators::notes`.
struct Notes {
  StrideDoubts strideDoubts;

  /// Whether the recorded dtypes take autocast into account. Absent until an edit asks.
  std::optional<absl::Status> autocastRecords;
};

}  // namespace graphmatch::aten
