#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/status.h"
#include "graphmatch/base/output.h"

namespace graphmatch {
namespace {

namespace fs = std::filesystem;

/// Where writing to `path` lands, also when it is a link to a file that does not exist yet.
fs::path followLinks(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMostLinks && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

fs::path temporaryBeside(const fs::path& target) {
  static std::atomic<uint64_t> serial = 0;
  return target.parent_path() / cat(".gm-", ::getpid(), '-', serial++, ".tmp");
}

/// A file without a name leaves nothing behind when the process is killed. Not every file system has them.
int openUnnamed([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    return ::open(folder.empty() ? "." : folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::create(const fs::path& path) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  file->shown_ = path == "-" ? "standard output" : path;
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path == "-" || (exists && !S_ISREG(existing.st_mode))) {
    file->descriptor_ = path == "-" ? ::dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file->descriptor_ < 0) return file->failure();
    return file;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) return file->failure();
  file->target_ = followLinks(path);
  GM_RETURN_IF_ERROR(file->openTemporary());
  if (exists) ::fchmod(file->descriptor_, existing.st_mode & 0777);
  return file;
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

absl::Status OutputFile::openTemporary() {
  descriptor_ = openUnnamed(target_.parent_path());
  while (descriptor_ < 0) {
    const fs::path name = temporaryBeside(target_);
    descriptor_ = ::open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) return failure();
    if (descriptor_ >= 0) temporary_ = name;
  }
  return absl::OkStatus();
}

absl::Status OutputFile::nameTemporary() {
  const std::string self = cat("/proc/self/fd/", descriptor_);
  while (temporary_.empty()) {
    const fs::path name = temporaryBeside(target_);
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      temporary_ = name;
    } else if (errno != EEXIST) {
      return failure();
    }
  }
  return absl::OkStatus();
}

absl::Status OutputFile::commit() {
  GM_RETURN_IF_ERROR(flush());
  if (target_.empty()) return absl::OkStatus();
  GM_RETURN_IF_ERROR(nameTemporary());
  if (::close(std::exchange(descriptor_, -1)) != 0) return failure();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) return failure();
  temporary_.clear();
  return absl::OkStatus();
}

absl::Status OutputFile::drain(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor_, text.data(), text.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return failure();
    text.remove_prefix(static_cast<size_t>(count));
    advance(static_cast<size_t>(count));
  }
  return absl::OkStatus();
}

size_t OutputFile::drainMapped([[maybe_unused]] const Bytes& bytes) {
  size_t sent = 0;
#ifdef __linux__
  constexpr size_t kChunk = size_t{64} << 20;
  const Bytes::FileRange range = bytes.fileRange().value();
  auto offset = static_cast<off64_t>(range.offset);
  while (sent < bytes.size()) {
    const size_t wanted = std::min(kChunk, bytes.size() - sent);
    const ssize_t count = ::copy_file_range(range.descriptor, &offset, descriptor_, nullptr, wanted, 0);
    if (count <= 0) break;  // Plain writes take over, and report a real error.
    sent += static_cast<size_t>(count);
    advance(static_cast<size_t>(count));
  }
#endif
  return sent;
}

void OutputFile::advance(size_t count) {
  written_ += count;
  if (progress_) progress_(written_);
}

absl::Status OutputFile::failure() const {
  const std::string cause = std::generic_category().message(errno);
  return absl::UnavailableError(cat(printable(shown_.string()), ": cannot write: ", cause));
}

}  // namespace graphmatch
