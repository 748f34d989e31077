#include "base/status.h"

#include <cstdio>
#include <cstdlib>

#include <absl/strings/cord.h>

namespace graphmatch {

absl::Status within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status result(status.code(), cat(context, ": ", messageOf(status)));
  status.ForEachPayload([&](absl::string_view key, const absl::Cord& payload) { result.SetPayload(key, payload); });
  return result;
}

void checkFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "graphmatch: %s:%d: check failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace graphmatch
