#pragma once

#include "pattern/expr.h"

namespace graphmatch {

// What the readers ask of an expression once it is parsed.

/// Turns a Function into a Call of the operator with that name. Outside guards and replacements, `reshape(%x, ...)`
/// can only mean the operator.
Expr asCall(Expr expr);

/// Whether `expr` can be evaluated with no match at hand.
bool isClosed(const Expr& expr);

/// Checks the number of arguments of every built-in function in `expr`. Throws SyntaxError.
void checkFunctions(const Expr& expr);

}  // namespace graphmatch
