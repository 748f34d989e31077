#pragma once

#include <absl/status/status.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"

// What an edit must leave as it is: which nodes run, how often, and what callers may pass and fetch by name.
namespace graphmatch::tensorflow {

/// As `Semantics::admit`, `admitInlined` and `checkRegion`.
absl::Status checkReplacement(const Substitution& substitution, Operators& operators);
absl::Status checkInlining(const Substitution& substitution, Operators& operators);
absl::Status checkRegionBorder(const RegionBorder& region, Operators& operators);

}  // namespace graphmatch::tensorflow
