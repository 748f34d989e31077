#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"

namespace graphmatch {

/// `old` is `call` before an edit. Fails if an operand has got a dtype or a quantisation that `call` may not take.
absl::Status checkOperandsFit(const Node& call, const Node& old, Operators& operators);

}  // namespace graphmatch
