#pragma once

#include "dialect/semantics.h"

namespace graphmatch::tensorflow {

const Semantics& semantics();

}  // namespace graphmatch::tensorflow
