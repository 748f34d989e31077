#pragma once

#include <vector>

#include "analysis/operators.h"
#include "pattern/rule_data.h"

// A misspelt name would make a rule silently idle or, where it is bound to `_`, silently broad.
namespace graphmatch {

/// Whether some operator of `call`, in some overload or version, can take an argument called `keyword`; or, if that is
/// empty, as many positional arguments as `call` has. It is true if there is no signature to tell.
bool mayTakeArgument(const Pattern::Call& call, std::string_view keyword, Operators& operators);

/// Logs a warning for each name in the patterns of `rules` that is no operator or no argument of one.
void warnOfMisspellings(const std::vector<Rule>& rules, Operators& operators);

}  // namespace graphmatch
