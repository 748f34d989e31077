#pragma once

#include <absl/status/statusor.h>

#include "match/match_state.h"
#include "rewrite/splice.h"

namespace graphmatch {

/// Drafts the replacement of the rule for `match`. On failure, `faultAt` is the place in the rule that cannot be built.
absl::StatusOr<Splice> buildReplacement(const Match& match, GraphFacts& facts, Location& faultAt);

}  // namespace graphmatch
