#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "graphmatch/match/match.h"
#include "match/match_state.h"
#include "match/miss.h"

namespace graphmatch {

/// Says why a match that meets the conditions of its rule is not to be listed all the same.
using Objector = std::function<std::optional<Miss>(const Match&, GraphFacts&)>;

/// `findMatches` without its warnings. `operators` has the rules' declarations, and `object` may be empty.
absl::StatusOr<MatchResult> listMatches(const std::vector<Rule>& rules, Operators& operators,
                                        const MatchOptions& options, const Objector& object = {});

}  // namespace graphmatch
