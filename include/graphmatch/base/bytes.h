#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// An immutable range of bytes that keeps its memory alive. Copies and slices are O(1) and share it.
class Bytes {
 public:
  /// Where a mapped range lies in its file. The descriptor stays open as long as the range lives.
  struct FileRange {
    int descriptor;
    uint64_t offset;
  };

  Bytes() = default;

  /// Takes ownership of `data`.
  explicit Bytes(std::string data);

  /// Judges a long stream by its first megabytes and by its size so far. An error ends the reading.
  using Screen = std::function<absl::Status(std::string_view start, uint64_t size)>;

  /// Maps a regular file without reading it. Pipes, devices and "-" (standard input) are read to their end: a long one
  /// into an unnamed temporary file, for as long as `screen` accepts it.
  static absl::StatusOr<Bytes> fromFile(const std::filesystem::path& path, const Screen& screen = {});

  /// The bytes. They have no particular alignment.
  std::string_view view() const { return view_; }
  const char* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }

  /// At most `length` bytes from `offset` on; empty if `offset` is past the end.
  Bytes slice(size_t offset, size_t length = std::string_view::npos) const;

  /// How many bytes past the end may be read without a fault. Vectorised parsers need some.
  size_t slack() const;

  /// The place of this range in its file, if it is mapped.
  std::optional<FileRange> fileRange() const;

  /// Lets the system drop a mapped range from resident memory. The bytes stay readable.
  void releasePages() const;

 private:
  class GRAPHMATCH_HIDDEN Buffer;
  explicit Bytes(std::shared_ptr<const Buffer> buffer);
  static std::optional<Bytes> map(int descriptor);

  std::shared_ptr<const Buffer> buffer_;
  std::string_view view_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
