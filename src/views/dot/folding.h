#pragma once

#include "views/dot/part.h"
#include "views/dot/selection.h"

namespace graphmatch::dot {

/// Opens `root`, and as much below it as `options` and `detail` allow. If that is not all, it may regroup the tree.
void unfold(Part& root, const ViewOptions& options, Detail detail);

}  // namespace graphmatch::dot
