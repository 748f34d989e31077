#pragma once

#include <memory_resource>

namespace graphmatch {

/// The heap, except that a block of megabytes asks the system for huge pages. Filling such a block a small page at a
/// time costs more in faults than the work that fills it.
std::pmr::memory_resource* hugePageMemory();

}  // namespace graphmatch
