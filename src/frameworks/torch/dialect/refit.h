#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"

namespace graphmatch::aten {

/// `Semantics::refit`. An assertion about a tensor's type gets the new type, and a view must still be possible.
absl::Status refit(Node& call, const Node& old, Operators& operators);

}  // namespace graphmatch::aten
