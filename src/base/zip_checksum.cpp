#include <zlib.h>

#include "base/zip_format.h"

namespace graphmatch::zip {

uint32_t checksum(std::string_view data, uint32_t before) {
  if (data.empty()) return before;
  return static_cast<uint32_t>(::crc32_z(before, reinterpret_cast<const Bytef*>(data.data()), data.size()));
}

}  // namespace graphmatch::zip
