#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"

namespace graphmatch {

/// Evaluates `call`, and `old` as it was before an edit, on made-up operands. It fails if the kernel rejects only
/// `call`. It says nothing where sizes are unknown, the work is large, or the evaluator lacks the operator.
absl::Status checkStillRuns(const Node& call, Operators& operators, const Node& old, Operators& operatorsOfOld);

}  // namespace graphmatch
