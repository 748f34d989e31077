#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/output/paths.h"
#include "base/status.h"
#include "graphmatch/base/output.h"

namespace graphmatch {
namespace {

namespace fs = std::filesystem;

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
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path == "-" || (exists && !S_ISREG(existing.st_mode))) {
    std::unique_ptr<OutputFile> stream(new OutputFile);
    stream->shown_ = path;
    stream->descriptor_ = path == "-" ? ::dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (stream->descriptor_ < 0) return stream->failure();
    return stream;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) return cannotWrite(path, errno);
  GM_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, createHidden(path, followLinks(path)));
  file->takePermissionsOf(path);
  return file;
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::createHidden(const fs::path& shown, const fs::path& target) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  file->shown_ = shown;
  file->target_ = target;
  GM_RETURN_IF_ERROR(file->openTemporary());
  return file;
}

void OutputFile::takePermissionsOf(const fs::path& path) const {
  struct stat other {};
  if (::stat(path.c_str(), &other) != 0) return;
  // The mode means the same only with the same owner and group. Anyone may keep a group, but only root an owner.
  if (::fchown(descriptor_, other.st_uid, other.st_gid) != 0) {
    [[maybe_unused]] const int refused = ::fchown(descriptor_, static_cast<uid_t>(-1), other.st_gid);
  }
  ::fchmod(descriptor_, other.st_mode & 0777);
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

absl::Status OutputFile::closeHidden() {
  GM_RETURN_IF_ERROR(flush());
  GM_RETURN_IF_ERROR(nameTemporary());
  return ::close(std::exchange(descriptor_, -1)) == 0 ? absl::OkStatus() : failure();
}

absl::Status OutputFile::commit() {
  if (target_.empty()) return flush();
  GM_RETURN_IF_ERROR(closeHidden());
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

absl::Status OutputFile::failure() const { return cannotWrite(shown_, errno); }

}  // namespace graphmatch
