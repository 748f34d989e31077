#include "base/peek.h"

#include <unistd.h>

#include <optional>

namespace graphmatch {

std::string peek(const Bytes& bytes) {
  const std::optional<Bytes::FileRange> range = bytes.fileRange();
  if (!range) return std::string(bytes.view());
  std::string copy(bytes.size(), '\0');
  const ssize_t count = ::pread(range->descriptor, copy.data(), copy.size(), static_cast<off_t>(range->offset));
  return count == std::ssize(copy) ? copy : std::string(bytes.view());
}

}  // namespace graphmatch
