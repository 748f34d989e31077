#pragma once

#include <functional>
#include <string_view>

#include <absl/status/statusor.h>

#include "pattern/evaluator.h"

// Pieces of SSA text that stand alone, as on a command line.
namespace graphmatch {

/// The value that a name without its `%` means.
using ValueLookup = std::function<absl::StatusOr<Value*>(std::string_view name)>;

/// One argument as a rule spells it, except that a string may lack its quotes. The result lives in `scratch`.
absl::StatusOr<Term> parseArgument(std::string_view text, const ValueLookup& lookUp, GraphFacts& facts,
                                   Scratch& scratch);

}  // namespace graphmatch
