#pragma once

#include <string_view>

#include "compute/elementwise.h"
#include "graphmatch/ir/term.h"

// The arithmetic of expressions, on numbers and constants. It throws Failure.
namespace graphmatch {

/// From here on, a double cannot hold every integer.
inline constexpr double kEndOfExactDoubles = 0x1p53;

class Evaluator;

/// As in Python, except that an integer which leaves 64 bits is an error.
extern const compute::Binary kExactSum, kExactProduct;

/// Applies `+`, `-`, `*`, `/`, `//` or `**`.
Term applyArithmetic(Evaluator& evaluator, std::string_view op, const Term& a, const Term& b);

/// `function` of two numbers; or else of two constants or lists, broadcast together, in the dtype that holds both.
/// Integers stay integers if the function takes them.
Term combineElements(Evaluator& evaluator, const compute::Binary& function, const Term& a, const Term& b);

/// Applies `==`, `<` or another comparison to each pair of elements, and gives a constant of bools.
Term compareElements(Evaluator& evaluator, std::string_view op, const Term& a, const Term& b);

}  // namespace graphmatch
