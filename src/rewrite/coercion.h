#pragma once

#include <absl/status/statusor.h>

#include "pattern/evaluator.h"

namespace graphmatch {

/// How to convert an argument.
struct Coercion {
  const Parameter& parameter;
  const Semantics& semantics;
  bool lenient;       ///< Whether a number may become a tensor, and a constant a number or a list.
  bool takesNumbers;  ///< Whether the operator takes a plain number for a tensor.
  DType dtype;        ///< Of a tensor that is made from numbers; Unknown picks f32 or i64.
};

/// `term` as the type of the parameter, or why it cannot be.
absl::StatusOr<Term> coerce(const Term& term, const Coercion& coercion, Evaluator& evaluator);

}  // namespace graphmatch
