#pragma once

#include <absl/container/flat_hash_set.h>

#include "analysis/operators.h"

namespace graphmatch {

/// The functions that `start` calls, also from its nested graphs and through other functions.
absl::flat_hash_set<const Graph*> functionsCalledFrom(const Graph& start, Operators& operators);

}  // namespace graphmatch
