#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/bytes.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// A buffered destination of bytes. The first error sticks and later writes do nothing, so check once, at `flush`.
class Output {
 public:
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  /// Appends `text`.
  void write(std::string_view text) {
    if (text.size() > buffer_.size() - used_) return writeLarge(text);
    if (!text.empty()) std::memcpy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
  }
  void write(char c) { write(std::string_view(&c, 1)); }

  /// Appends `bytes`. A mapped range of any size passes through without becoming resident.
  void stream(const Bytes& bytes);

  /// The number of bytes appended so far.
  uint64_t position() const { return drained_ + used_; }

  /// Passes on what is buffered, and returns the first error so far.
  absl::Status flush();

 protected:
  Output();

  /// Delivers `text` in full.
  virtual absl::Status drain(std::string_view text) = 0;

  /// May deliver a prefix of a mapped range by a faster route than `drain`. Returns the length of that prefix.
  virtual size_t drainMapped(const Bytes& /*bytes*/) { return 0; }

 private:
  void writeLarge(std::string_view text);
  void deliver(std::string_view text);

  std::vector<char> buffer_;
  size_t used_ = 0;
  uint64_t drained_ = 0;
  absl::Status status_;
};

/// An Output that collects into a string.
class StringOutput final : public Output {
 public:
  /// Returns what was written since the last call.
  std::string take();

 private:
  absl::Status drain(std::string_view text) override;

  std::string text_;
};

/// An Output to a file that appears, whole, only at `commit`. Until then an existing file is untouched, even if the
/// process is killed, so the destination may be a file that is being read.
class OutputFile final : public Output {
 public:
  /// Starts a replacement for `path`. A symbolic link is followed and an existing file's permissions are kept. "-"
  /// (standard output), pipes and devices are written directly.
  static absl::StatusOr<std::unique_ptr<OutputFile>> create(const std::filesystem::path& path);

  /// Discards the file unless it was committed.
  ~OutputFile() override;

  /// Calls `report` with the number of bytes on disk as it grows.
  void onProgress(std::function<void(uint64_t)> report) { progress_ = std::move(report); }

  /// Puts the file in place. Call it at most once.
  absl::Status commit();

 private:
  friend class StagedFile;
  OutputFile() = default;
  static absl::StatusOr<std::unique_ptr<OutputFile>> createHidden(const std::filesystem::path& shown,
                                                                  const std::filesystem::path& target);
  void takePermissionsOf(const std::filesystem::path& path) const;
  absl::Status closeHidden();
  absl::Status openTemporary();
  absl::Status nameTemporary();
  absl::Status drain(std::string_view text) override;
  size_t drainMapped(const Bytes& bytes) override;
  void advance(size_t count);
  absl::Status failure() const;

  std::filesystem::path shown_;      // As the caller spelt it.
  std::filesystem::path target_;     // Empty when writing directly.
  std::filesystem::path temporary_;  // Empty while the file has no name.
  int descriptor_ = -1;
  uint64_t written_ = 0;
  std::function<void(uint64_t)> progress_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
