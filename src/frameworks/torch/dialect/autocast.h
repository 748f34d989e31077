#pragma once

#include <optional>

#include <absl/status/status.h>

#include "dialect/substitution.h"
#include "frameworks/torch/dialect/call.h"

// In the graph of a `torch.autocast` block, PyTorch casts the operands of some operators as it runs them: those of
// products down, and those of others up. Which others depends on the device and the release.
namespace graphmatch::aten {

/// The dtype that autocast gives the result of `call`, which may be unknown; absent if it is sure to leave it alone.
std::optional<DType> dtypeUnderAutocast(const Call& call);

/// Fails if autocast may give a draft, or a call that the model has already, another dtype than it is recorded with.
absl::Status checkAutocast(const Substitution& substitution, Operators& operators);

}  // namespace graphmatch::aten
