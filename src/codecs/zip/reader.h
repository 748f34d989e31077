#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "base/string_map.h"
#include "codecs/zip/inflater.h"
#include "graphmatch/base/bytes.h"

namespace graphmatch {

/// One file of a zip archive, as its central directory describes it. It keeps the archive's bytes alive.
struct ZipEntry {
  Bytes archive;
  std::string_view name;
  uint64_t headerOffset = 0;
  uint64_t size = 0;
  uint64_t packedSize = 0;
  uint32_t crc = 0;  ///< 0 if it was not recorded, which some writers allow.
  bool deflated = false;
  bool hasDescriptor = false;  ///< Whether the checksum and the sizes follow the content.
  std::shared_ptr<Inflater> inflater;
  std::shared_ptr<const std::string> respelt;  ///< Holds `name` if the archive spells it otherwise.

  /// The bytes as they lie in the archive. None of them is touched.
  absl::StatusOr<Bytes> packed() const;

  /// At least the first `count` bytes of the content, unchecked. Little more than those is inflated.
  absl::StatusOr<Bytes> prefix(uint64_t count) const;

  /// The whole content, checked against its CRC.
  absl::StatusOr<Bytes> read() const;

  /// Whether the limits leave room for `read`.
  bool fits() const { return !deflated || size <= inflater->room(); }
};

/// The directory of a zip archive: stored and deflated entries, with or without zip64.
class ZipReader {
 public:
  /// Reads the central directory and nothing else.
  static absl::StatusOr<ZipReader> open(const Bytes& archive);

  /// The same for an archive inside another, whose limits it shares. A compressed one is inflated.
  static absl::StatusOr<ZipReader> open(const ZipEntry& entry);

  /// In the order of the directory, folders included.
  const std::vector<ZipEntry>& entries() const { return entries_; }

  /// The entry called `name`, or null. The pointer survives a move of the reader.
  const ZipEntry* find(std::string_view name) const;

 private:
  static absl::StatusOr<ZipReader> open(const Bytes& archive, const std::shared_ptr<Inflater>& inflater);

  std::vector<ZipEntry> entries_;
  ViewMap<size_t> positions_;
};

}  // namespace graphmatch
