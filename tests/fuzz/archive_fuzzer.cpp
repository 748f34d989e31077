#include <cstdint>

#include "fuzz/pt2_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphmatch::pt2::checkArchive(graphmatch::Bytes(std::string(reinterpret_cast<const char*>(data), size)));
  return 0;
}
