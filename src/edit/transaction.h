#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// Edits a model, and returns the call whose arguments it has changed, if any. It may throw Failure halfway.
using PointEdit = absl::FunctionRef<const Node*(Model&)>;

/// Makes `edit` on a clone, and works out there which types follow it. Only if all that succeeds does `model` get the
/// same edit, and those types.
absl::Status editWithTypes(Model& model, PointEdit edit);

/// The same for an edit that no type depends on.
absl::Status editWholly(Model& model, absl::FunctionRef<void(Model&)> edit);

}  // namespace graphmatch
