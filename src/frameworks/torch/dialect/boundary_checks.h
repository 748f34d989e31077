#pragma once

#include <absl/status/status.h>

#include "dialect/substitution.h"

// What PyTorch lets pass in and out of a program or a custom operator.
namespace graphmatch::aten {

/// Fails if `region` takes, gives or holds something that a custom operator cannot.
absl::Status checkAsCustomOperator(const RegionBorder& region);

/// Fail if PyTorch cannot load a program that has `value` as an input, or as an output.
absl::Status checkAsProgramInput(const Value& value);
absl::Status checkAsProgramOutput(const Value& value);

}  // namespace graphmatch::aten
