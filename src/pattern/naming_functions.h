#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "pattern/expr.h"
#include "pattern/functions.h"

// The functions of expressions that ask for the name or the place of a value, or give a name.
namespace graphmatch {

BuiltinFunctions namingFunctions();

/// Whether `expr` is a call of `name`, `module` or `op`. The strings that it is compared with are globs.
bool asksForName(const Expr& expr);

/// Whether `glob` fits one of the names that `question` asks for.
absl::StatusOr<bool> answerFits(const Expr& question, const Term& glob, Evaluator& evaluator);

}  // namespace graphmatch
