#pragma once

#include "dialect/semantics.h"

namespace graphmatch::generic {

/// The dialect of text that names no framework. Its operators are mere names, and so have no effects.
const Semantics& semantics();

}  // namespace graphmatch::generic
