#pragma once

#include <vector>

#include "analysis/operators.h"
#include "pattern/rule_data.h"

// A misspelt name would make a rule silently idle or, where it is bound to `_`, silently broad.
namespace graphmatch {

/// Logs a warning for each name in `rules` that is no operator or no argument of one.
void warnOfMisspellings(const std::vector<Rule>& rules, Operators& operators);

}  // namespace graphmatch
