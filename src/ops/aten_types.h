#pragma once

#include "ops/operators.h"

namespace graphmatch {

/// The type of the one result of `node`, which may be a draft. It is Unknown unless a simple rule gives both the dtype
/// and the shape: elementwise operators, casts, normalisations, reductions, matrix products, convolutions, attention
/// and the common views.
Type inferAtenResult(const Node& node, Operators& operators);

}  // namespace graphmatch
