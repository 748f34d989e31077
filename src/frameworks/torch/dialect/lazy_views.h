#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"
#include "dialect/substitution.h"

namespace graphmatch::aten {

/// Fails if a replacement may be a lazily conjugated or negated view where the old value was not. `view_as_real`,
/// `view(dtype)` and `numpy` raise on one.
absl::Status checkLazyViews(const Substitution& substitution, Operators& operators);

}  // namespace graphmatch::aten
