#pragma once

#include "views/dot/part.h"

namespace graphmatch::dot {

/// Gathers siblings into Repeats and Stretches, until `part` and each module and graph in it have few children. It is
/// O(N log N).
void groupSiblings(Part& part);

}  // namespace graphmatch::dot
