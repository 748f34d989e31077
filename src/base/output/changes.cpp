#include "base/output/changes.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>
#include <thread>
#include <utility>

#include "base/output/paths.h"
#include "base/status.h"

namespace graphmatch {
namespace {

namespace fs = std::filesystem;

absl::Status cannotCreate(const fs::path& path, int cause) {
  const absl::Status status = cannotWrite(path, cause);
  return cause == EEXIST ? absl::AlreadyExistsError(status.message()) : status;
}

/// As `rename`, but fails with EEXIST if `to` is taken. NFS has only the second way, and some FUSE mounts neither.
bool renameToFreeName(const fs::path& from, const fs::path& to) {
#ifdef RENAME_NOREPLACE
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
#endif
  if (::link(from.c_str(), to.c_str()) == 0) {
    ::unlink(from.c_str());
    return true;
  }
  if (isVacant(to)) return ::rename(from.c_str(), to.c_str()) == 0;
  errno = EEXIST;
  return false;
}

class NewFolder final : public FileChange {
 public:
  explicit NewFolder(fs::path path) : path_(std::move(path)) {}

  absl::Status apply() override {
    std::error_code error;
    made_ = fs::create_directory(path_, error);
    return error ? cannotCreate(path_, error.value()) : absl::OkStatus();
  }

  void undo() override {
    if (made_) ::rmdir(path_.c_str());
  }

 private:
  fs::path path_;
  bool made_ = false;  // Another program may have made it in the meantime.
};

class NewLink final : public FileChange {
 public:
  NewLink(fs::path path, fs::path target) : path_(std::move(path)), target_(std::move(target)) {}

  absl::Status apply() override {
    return ::symlink(target_.c_str(), path_.c_str()) == 0 ? absl::OkStatus() : cannotCreate(path_, errno);
  }

  void undo() override { ::unlink(path_.c_str()); }

 private:
  fs::path path_;
  fs::path target_;
};

}  // namespace

std::unique_ptr<FileChange> folderToMake(fs::path path) { return std::make_unique<NewFolder>(std::move(path)); }

std::unique_ptr<FileChange> linkToMake(fs::path path, fs::path target) {
  return std::make_unique<NewLink>(std::move(path), std::move(target));
}

absl::StatusOr<std::unique_ptr<StagedFile>> StagedFile::create(const fs::path& shown, const fs::path& target,
                                                               bool replaces) {
  std::unique_ptr<StagedFile> file(new StagedFile);
  file->shown_ = shown;
  file->target_ = target;
  file->replaces_ = replaces;
  const fs::path folder = nearestExisting(target.parent_path());
  GM_ASSIGN_OR_RETURN(file->content_, OutputFile::createHidden(shown, folder / target.filename()));
  return file;
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

absl::Status StagedFile::prepare() {
  if (!content_) return absl::OkStatus();
  GM_RETURN_IF_ERROR(content_->closeHidden());
  temporary_ = std::exchange(content_->temporary_, {});
  content_.reset();
  return absl::OkStatus();
}

/// The target's name is never without a file. On a file system without hard links, the old content is lost.
bool StagedFile::swapWithTarget() {
  const fs::path spare = temporaryBeside(temporary_);
  const bool keptOld = ::link(target_.c_str(), spare.c_str()) == 0;
  if (::rename(temporary_.c_str(), target_.c_str()) == 0) {
    temporary_ = keptOld ? spare : fs::path();
    return true;
  }
  const int cause = errno;
  if (keptOld) ::unlink(spare.c_str());
  errno = cause;
  return false;
}

absl::Status StagedFile::apply() {
  if (replaces_) return swapWithTarget() ? absl::OkStatus() : cannotWrite(shown_, errno);
  return renameToFreeName(temporary_, target_) ? absl::OkStatus() : cannotCreate(shown_, errno);
}

void StagedFile::undo() {
  if (!replaces_) {
    ::rename(target_.c_str(), temporary_.c_str());
  } else if (!temporary_.empty()) {
    swapWithTarget();
  }
}

FolderLocks::FolderLocks(const std::set<fs::path>& folders) {
  using namespace std::chrono_literals;
  // A commit takes moments. A lock that lasts is somebody else's, such as that of `flock FOLDER gm ...`.
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  for (const fs::path& folder : folders) {
    const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) continue;
    descriptors_.push_back(descriptor);
    while (::flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline) break;
      std::this_thread::sleep_for(2ms);
    }
  }
}

FolderLocks::~FolderLocks() {
  for (const int descriptor : descriptors_) ::close(descriptor);
}

}  // namespace graphmatch
