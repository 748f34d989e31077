#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/output.h"

// The changes to the file system of which an OutputSet's commit consists.
namespace graphmatch {

/// One change. Nothing shows until it is applied. After `undo` it can be applied again.
class FileChange {
 public:
  FileChange() = default;
  FileChange(const FileChange&) = delete;
  FileChange& operator=(const FileChange&) = delete;
  virtual ~FileChange() = default;

  /// Does ahead of `apply` whatever can be done unseen.
  virtual absl::Status prepare() { return absl::OkStatus(); }

  /// Fails with `AlreadyExists` if the change needs a free name and finds it taken.
  virtual absl::Status apply() = 0;

  virtual void undo() = 0;
};

std::unique_ptr<FileChange> folderToMake(std::filesystem::path path);
std::unique_ptr<FileChange> linkToMake(std::filesystem::path path, std::filesystem::path target);

/// A file that is written out of sight, and then takes its name.
class StagedFile final : public FileChange {
 public:
  /// `target` is a real path, whose folder may still be missing. `shown` is how the user spelt it.
  static absl::StatusOr<std::unique_ptr<StagedFile>> create(const std::filesystem::path& shown,
                                                            const std::filesystem::path& target, bool replaces);
  ~StagedFile() override;

  /// These two serve until `prepare`, which closes the file.
  OutputFile& content() { return *content_; }
  void takePermissionsOf(const std::filesystem::path& path) { content_->takePermissionsOf(path); }

  absl::Status prepare() override;
  absl::Status apply() override;
  void undo() override;

 private:
  StagedFile() = default;
  bool swapWithTarget();

  std::filesystem::path shown_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // The new content from `prepare` on, and the old one after `apply`.
  std::unique_ptr<OutputFile> content_;
  bool replaces_ = false;
};

/// Keeps other commits out of some folders while it lives, where the file system has locks.
class FolderLocks {
 public:
  explicit FolderLocks(const std::set<std::filesystem::path>& folders);
  FolderLocks(const FolderLocks&) = delete;
  FolderLocks& operator=(const FolderLocks&) = delete;
  ~FolderLocks();

 private:
  std::vector<int> descriptors_;
};

}  // namespace graphmatch
