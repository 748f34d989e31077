#pragma once

#include "views/dot/part.h"
#include "views/dot/selection.h"

namespace graphmatch::dot {

/// The selected nodes by graph and module, all closed. The root is the main graph followed by the functions, or else
/// the graph of the selection's centre. A module that holds only one part is replaced by it.
Part hierarchyOf(const Model& model, const Selection& selection);

}  // namespace graphmatch::dot
