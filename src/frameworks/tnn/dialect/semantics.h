#pragma once

#include "dialect/semantics.h"

namespace graphmatch::tnn {

/// TNN's layers.
const Semantics& semantics();

}  // namespace graphmatch::tnn
