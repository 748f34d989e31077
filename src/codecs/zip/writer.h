#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "codecs/zip/reader.h"
#include "graphmatch/base/output.h"

namespace graphmatch {

/// Streams a zip archive that can be mapped: data aligned to 64 bytes, zip64 where needed, and no dates.
class ZipWriter {
 public:
  /// The archive starts at the present position of `out`.
  explicit ZipWriter(Output& out) : out_(out), start_(out.position()) {}

  /// The same for an archive whose offsets count from `start` instead, as when it is the end of a larger file.
  ZipWriter(Output& out, uint64_t start) : out_(out), start_(start) {}

  /// Adds a stored entry.
  absl::Status add(std::string_view name, const Bytes& content);

  /// Adds a stored entry whose content `produce` writes, such as another archive.
  absl::Status addStreamed(std::string_view name, const std::function<absl::Status(Output&)>& produce);

  /// Adds an entry of another archive as it lies there, with its CRC. Its bytes do not become resident.
  absl::Status copy(std::string_view name, const ZipEntry& entry);

  /// Writes the directory and flushes.
  absl::Status finish();

 private:
  uint64_t position() const { return out_.position() - start_; }
  absl::Status addPacked(ZipEntry entry, const Bytes& packed);
  void finishStreamed(const ZipEntry& entry);
  absl::Status writeHeader(ZipEntry& entry, uint16_t flags);
  void addToDirectory(const ZipEntry& entry, uint16_t flags);

  Output& out_;
  uint64_t start_;
  std::string directory_;
  uint64_t entryCount_ = 0;
};

}  // namespace graphmatch
