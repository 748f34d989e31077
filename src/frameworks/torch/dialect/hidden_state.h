#pragma once

#include <absl/status/status.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"

// What a PyTorch tensor carries that its type does not show.
namespace graphmatch::aten {

/// Fails if a replacement may be a lazily conjugated or negated view where the old value was not. `view_as_real`,
/// `view(dtype)` and `numpy` raise on one.
absl::Status checkLazyViews(const Substitution& substitution, Operators& operators);

/// Fails if a `detach` goes, and a gradient may then flow where it did not.
absl::Status checkGradients(const Substitution& substitution, GraphFacts& facts);

}  // namespace graphmatch::aten
