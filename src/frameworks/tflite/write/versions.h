#pragma once

#include <array>
#include <cstdint>

#include "analysis/operators.h"

// The version of an operator tells an older runtime that it would get a call wrong.
namespace graphmatch::tflite {

/// The version that a new call of a builtin operator needs for its dtypes and options.
int64_t versionOfCall(const Node& call, Operators& operators);

/// A release of the runtime, such as {2, 17, 0}.
using Release = std::array<int64_t, 3>;

/// A release that has that version of a builtin operator. An earlier one may have it too.
Release releaseWith(int64_t code, int64_t version);

}  // namespace graphmatch::tflite
