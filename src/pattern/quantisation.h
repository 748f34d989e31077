#pragma once

#include "pattern/evaluator.h"

// What rules can ask and state about quantisation.
namespace graphmatch {

/// Their names are keywords.
BuiltinFunctions quantisationFunctions();

/// The type that an expression of kind Quantised spells.
absl::StatusOr<Type> evaluateQuantisedType(const Expr& expr, Evaluator& evaluator);

/// Whether `expr` asks about quantisation, or states one.
bool mentionsQuantisation(const Expr& expr);

}  // namespace graphmatch
