#pragma once

#include <cstddef>

namespace graphmatch::pt2 {

/// What has been read so far of the things whose limits hold for a whole archive.
struct ReadTotals {
  size_t nodes = 0;
  size_t inflatedJsonValues = 0;
  size_t pickleItems = 0;
};

}  // namespace graphmatch::pt2
