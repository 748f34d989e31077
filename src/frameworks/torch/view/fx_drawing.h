#pragma once

#include "views/explorer/drawing.h"

namespace graphmatch::pt2 {

/// Draws a program as the FX graph that `torch.export.load` makes of it: under FX's names, and with the `get_attr` and
/// `getitem` nodes that the archive leaves out.
const explorer::Drawing& fxDrawing();

}  // namespace graphmatch::pt2
