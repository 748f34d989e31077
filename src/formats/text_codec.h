#pragma once

#include "formats/codec.h"

namespace graphmatch {

/// SSA text, which is read and written, and TextGraph, which is only read.
const Codec& textCodec();

}  // namespace graphmatch
