#include "mapped_file.h"

#include <sys/stat.h>

#include "gm/failure.h"

namespace gm::python {

MappedFile::MappedFile(graphmatch::Bytes bytes, std::string path)
    : bytes_(std::move(bytes)), path_(std::move(path)), first_(stamp()) {}

MappedFile::Stamp MappedFile::stamp() const {
  struct stat status {};
  if (::fstat(bytes_.fileRange()->descriptor, &status) != 0) return {};
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void MappedFile::requireUnchanged() const {
  if (stamp() == first_) return;
  throw Failure(graphmatch::printable(path_) + ": the file has been overwritten since it was loaded; load it again");
}

}  // namespace gm::python
