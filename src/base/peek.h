#pragma once

#include <string>

#include "graphmatch/base/bytes.h"

namespace graphmatch {

/// A copy of a few bytes. To touch them in a mapping could make megabytes around them resident.
std::string peek(const Bytes& bytes);

}  // namespace graphmatch
