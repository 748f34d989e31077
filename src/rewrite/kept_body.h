#pragma once

#include <absl/status/statusor.h>

#include "rewrite/splice.h"

namespace graphmatch {

/// `splice`, with the matched nodes as the body of the custom operator that it calls; or as it is, if it calls none. It
/// fails unless those nodes compute that operator's results from its operands.
absl::StatusOr<Splice> withKeptBody(Splice splice, GraphFacts& facts);

}  // namespace graphmatch
