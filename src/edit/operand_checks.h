#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"

namespace graphmatch {

/// Fails unless `call` is known to take the elements that its operands now have, where those of `old` had others.
absl::Status checkOperandsFit(const Node& call, const Node& old, Operators& operators);

}  // namespace graphmatch
