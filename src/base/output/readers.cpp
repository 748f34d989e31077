#include "base/output/readers.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output/paths.h"

namespace graphmatch {

std::optional<Readers> Readers::of(const std::filesystem::path& path) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) return std::nullopt;
  Readers readers{.readBits = info.st_mode & 0444U};
  const bool groupReads = (info.st_mode & S_IRGRP) != 0;
  const bool othersRead = (info.st_mode & S_IROTH) != 0;
  if (groupReads != othersRead) readers.group = info.st_gid;
  return readers;
}

std::optional<Readers> Readers::afterWriting(const std::filesystem::path& path) {
  if (const std::optional<Readers> present = of(path)) return present;
  // The umask, the folder and the file system all have a say, so only a trial tells.
  const std::filesystem::path trial = temporaryBeside(followLinks(path));
  const int descriptor = ::open(trial.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return std::nullopt;
  ::close(descriptor);
  const std::optional<Readers> readers = of(trial);
  ::unlink(trial.c_str());
  return readers;
}

}  // namespace graphmatch
