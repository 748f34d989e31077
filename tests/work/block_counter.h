#pragma once

#include <cstdint>

namespace graphmatch {

/// How many basic blocks of the counted layers have run. Unlike time, it does not depend on the machine or its load.
uint64_t blocksRun();

}  // namespace graphmatch
