#include "base/status.h"

#include <cstdio>
#include <cstdlib>

namespace graphmatch {

void checkFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "graphmatch: %s:%d: check failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace graphmatch
