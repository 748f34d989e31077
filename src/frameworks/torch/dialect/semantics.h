#pragma once

#include "dialect/semantics.h"

namespace graphmatch::aten {

/// PyTorch's ATen operators, and what an exported program calls beside them.
const Semantics& semantics();

}  // namespace graphmatch::aten
