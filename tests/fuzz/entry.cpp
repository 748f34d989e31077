#include "fuzz/entry.h"

#include <cstddef>
#include <cstdint>

#include "graphmatch/base/logger.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphmatch::Logger::instance().setLevel(graphmatch::LogLevel::Off);
  graphmatch::checkInput({reinterpret_cast<const char*>(data), size});
  return 0;
}
