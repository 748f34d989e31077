#include "mapped_file.h"

#include <sys/stat.h>

#include "gm/failure.h"

namespace gm::python {

graphmatch::Bytes copiedIfSmall(const graphmatch::Bytes& bytes) {
  constexpr int64_t kLargestCopiedFile = int64_t{256} << 20;
  struct stat status {};
  const bool isMapped = bytes.fileRange() && ::fstat(bytes.fileRange()->descriptor, &status) == 0;
  return isMapped && status.st_size <= kLargestCopiedFile ? graphmatch::Bytes(std::string(bytes.view())) : bytes;
}

WatchedFile::Stamp WatchedFile::stamp() const {
  struct stat status {};
  const std::optional<graphmatch::Bytes::FileRange> range = mapping_.fileRange();
  if ((range ? ::fstat(range->descriptor, &status) : ::stat(path_.c_str(), &status)) != 0) return {};
  return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void WatchedFile::requireUnchanged() const {
  if (stamp() == first_) return;
  throw Failure(graphmatch::printable(path_) +
                ": the file has been overwritten or removed since the model was loaded; load it again");
}

}  // namespace gm::python
