#pragma once

#include <absl/status/status.h>

#include "analysis/operators.h"

namespace graphmatch {

/// Whether two types are known to differ. Symbolic sizes that are spelt differently may still be equal.
bool typesConflict(const Type& a, const Type& b);

/// Gives the results of `draft` the types that its arguments determine. What they were stated to be fills the gaps,
/// apart from strides. It fails if a stated type is contradicted, or if the call cannot run.
absl::Status inferTypes(const Node& draft, Operators& operators);

/// Adds what `stated` says to the type of a drafted value, which must not conflict with it.
absl::Status stateType(Value& value, const Type& stated, Operators& operators);

}  // namespace graphmatch
