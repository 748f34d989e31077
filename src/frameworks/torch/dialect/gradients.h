#pragma once

#include <absl/status/status.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"

namespace graphmatch::aten {

/// Fails if a `detach` goes, and a gradient may then flow where it did not.
absl::Status checkGradients(const Substitution& substitution, GraphFacts& facts);

}  // namespace graphmatch::aten
