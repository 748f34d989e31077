#pragma once

#include <span>

#include <absl/status/status.h>

#include "pattern/evaluator.h"

namespace graphmatch {

/// The error of a function or an operator `expr` that computes on constants, where one of its `arguments` is none. It
/// names that as the rule does. A replacement most likely meant one of the model's operators, so it is told which.
absl::Status needsConstant(const Expr& expr, std::span<const Term> arguments, const Evaluator& evaluator);

}  // namespace graphmatch
