#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"

namespace graphmatch::aten {

/// Tells which recorded strides a run need not have. An export records what one kernel gave, and for attention, say,
/// another device or release picks another kernel. The doubt spreads to everything that takes its layout from there.
/// All questions about one model take O(N) together.
class StrideDoubts {
 public:
  /// Whether the strides of `value` are in doubt. Unknown ones are.
  bool inDoubt(const Value& value, Operators& operators);

 private:
  absl::flat_hash_map<const Value*, bool> answers_;
};

}  // namespace graphmatch::aten
