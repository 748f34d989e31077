#pragma once

#include <span>

#include "analysis/operators.h"

namespace graphmatch {

/// Erases the calls and the constants that have lost their last use, from those that give `values` upstream.
void eraseOrphansBehind(std::span<Value* const> values, Operators& operators);

}  // namespace graphmatch
