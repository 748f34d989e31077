#include <libdeflate.h>

#include "codecs/zip/format.h"

namespace graphmatch::zip {

uint32_t checksum(std::string_view data, uint32_t before) {
  // An empty view may be null, for which libdeflate starts a new checksum.
  if (data.empty()) return before;
  return ::libdeflate_crc32(before, data.data(), data.size());
}

}  // namespace graphmatch::zip
