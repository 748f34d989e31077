#pragma once

#include "backend/stages.h"

namespace graphmatch {

/// Parts hand each other copies, and each has its own weights and state. So this throws Failure if one stage reads, in
/// a value that it gets from elsewhere, what another stage writes in place.
void checkPartsShareNoWrites(const Stages& stages, GraphFacts& facts);

}  // namespace graphmatch
