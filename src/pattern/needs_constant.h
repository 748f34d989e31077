#pragma once

#include <span>

#include <absl/status/status.h>

#include "pattern/evaluator.h"

namespace graphmatch {

/// The error for a function or an operator `expr` that computes on constants, but has an argument that is not constant.
/// It spells that argument as the rule does. In a replacement, it also suggests the model's operator for the job.
absl::Status needsConstant(const Expr& expr, std::span<const Term> arguments, const Evaluator& evaluator);

}  // namespace graphmatch
