#include "codecs/zip/reader.h"

#include <algorithm>
#include <string>

#include "base/peek.h"
#include "base/status.h"
#include "codecs/zip/format.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

constexpr size_t kLongestComment = 0xFFFF;
constexpr size_t kLongestPeek = 1024;
constexpr uint64_t kBestDeflateRatio = 1032;

/// The little-endian number of `width` bytes at `offset` of a record that is long enough.
uint64_t numberAt(std::string_view record, size_t offset, size_t width) {
  uint64_t number = 0;
  while (width-- > 0) number = number << 8 | static_cast<unsigned char>(record[offset + width]);
  return number;
}

absl::Status corruptEntry(const ZipEntry& entry, std::string_view fault) {
  return absl::DataLossError(cat("the archive is corrupt: ", quote(entry.name), ' ', fault));
}

absl::Status corruptDirectory() { return absl::DataLossError("the archive is corrupt: its directory is unreadable"); }

/// Puts the entry's name into an error of the Inflater.
absl::StatusOr<Bytes> named(const ZipEntry& entry, absl::StatusOr<Bytes> inflated) {
  if (inflated.ok()) return inflated;
  if (absl::IsDataLoss(inflated.status())) return corruptEntry(entry, messageOf(inflated.status()));
  return overLimit(quote(entry.name), ' ', messageOf(inflated.status()), "; zip it uncompressed");
}

/// The central directory, which the records at the end of `archive` point to.
absl::StatusOr<std::string_view> findDirectory(std::string_view archive) {
  const size_t tail = archive.size() - std::min(archive.size(), kLongestComment + zip::kEndSize);
  size_t end = archive.size() < zip::kEndSize
                   ? std::string_view::npos
                   : archive.substr(tail).rfind(zip::kEnd, archive.size() - tail - zip::kEndSize);
  if (end == std::string_view::npos) return absl::DataLossError("the archive is truncated: its directory is missing");
  end += tail;
  uint64_t size = numberAt(archive, end + 12, 4);
  uint64_t offset = numberAt(archive, end + 16, 4);
  if (end >= zip::kEnd64Size + zip::kEnd64LocatorSize &&
      archive.substr(end - zip::kEnd64LocatorSize).starts_with(zip::kEnd64Locator)) {
    const uint64_t end64 = numberAt(archive, end - zip::kEnd64LocatorSize + 8, 8);
    if (end64 > end - zip::kEnd64Size || !archive.substr(end64).starts_with(zip::kEnd64)) return corruptDirectory();
    size = numberAt(archive, end64 + 40, 8);
    offset = numberAt(archive, end64 + 48, 8);
  }
  if (offset > end || size > end - offset) return corruptDirectory();
  return archive.substr(offset, size);
}

/// Fills in the sizes and the offset that did not fit their 32-bit fields.
void applyZip64(std::string_view extra, ZipEntry& entry) {
  while (extra.size() >= 4) {
    std::string_view field = extra.substr(4, numberAt(extra, 2, 2));
    const bool isZip64 = numberAt(extra, 0, 2) == zip::kZip64Field;
    extra.remove_prefix(4 + field.size());
    for (uint64_t* number : {&entry.size, &entry.packedSize, &entry.headerOffset}) {
      if (!isZip64 || *number != zip::kSeeZip64 || field.size() < 8) continue;
      *number = numberAt(field, 0, 8);
      field.remove_prefix(8);
    }
  }
}

/// Takes the first record off `directory`.
absl::StatusOr<ZipEntry> takeEntry(const Bytes& archive, std::string_view& directory) {
  if (directory.size() < zip::kCentralHeaderSize || !directory.starts_with(zip::kCentralHeader)) {
    return corruptDirectory();
  }
  const std::string_view record = directory;
  const size_t nameSize = numberAt(record, 28, 2);
  const size_t extraSize = numberAt(record, 30, 2);
  const size_t recordSize = zip::kCentralHeaderSize + nameSize + extraSize + numberAt(record, 32, 2);
  if (recordSize > directory.size()) return corruptDirectory();
  directory.remove_prefix(recordSize);

  const uint64_t method = numberAt(record, 10, 2);
  ZipEntry entry{.archive = archive,
                 .name = record.substr(zip::kCentralHeaderSize, nameSize),
                 .headerOffset = numberAt(record, 42, 4),
                 .size = numberAt(record, 24, 4),
                 .packedSize = numberAt(record, 20, 4),
                 .crc = static_cast<uint32_t>(numberAt(record, 16, 4)),
                 .deflated = method == zip::kDeflated,
                 .hasDescriptor = (numberAt(record, 8, 2) & zip::kDescriptorFlag) != 0};
  applyZip64(record.substr(zip::kCentralHeaderSize + nameSize, extraSize), entry);
  if (numberAt(record, 8, 2) & zip::kEncryptedFlag)
    return invalid("the archive is encrypted; zip it without a password");
  if (method != zip::kStored && !entry.deflated) {
    return invalid("the archive uses compression method ", method, "; zip it stored or deflated");
  }
  if (entry.headerOffset > archive.size() || entry.packedSize > archive.size() - entry.headerOffset) {
    return corruptEntry(entry, "lies outside the file");
  }
  if (entry.deflated ? entry.size / kBestDeflateRatio > entry.packedSize : entry.size != entry.packedSize) {
    return corruptEntry(entry, "has an impossible size");
  }
  return entry;
}

/// Some zippers on Windows put backslashes between folders. Beside any slash, one is just a character.
void straightenSeparators(std::vector<ZipEntry>& entries) {
  const auto has = [](const ZipEntry& entry, char c) { return entry.name.find(c) != std::string_view::npos; };
  if (std::any_of(entries.begin(), entries.end(), [&](const ZipEntry& entry) { return has(entry, '/'); })) return;
  for (ZipEntry& entry : entries) {
    if (!has(entry, '\\')) continue;
    std::string name(entry.name);
    std::replace(name.begin(), name.end(), '\\', '/');
    entry.respelt = std::make_shared<const std::string>(std::move(name));
    entry.name = *entry.respelt;
  }
}

}  // namespace

absl::StatusOr<Bytes> ZipEntry::packed() const {
  // Only the local header knows the length of its padding, and only the directory knows the sizes.
  const std::string header = peek(archive.slice(headerOffset, zip::kLocalHeaderSize));
  if (header.size() < zip::kLocalHeaderSize || !header.starts_with(zip::kLocalHeader)) {
    return corruptEntry(*this, "has no header");
  }
  Bytes data =
      archive.slice(headerOffset + header.size() + numberAt(header, 26, 2) + numberAt(header, 28, 2), packedSize);
  if (data.size() != packedSize) return corruptEntry(*this, "lies outside the file");
  return data;
}

absl::StatusOr<Bytes> ZipEntry::prefix(uint64_t count) const {
  GM_ASSIGN_OR_RETURN(const Bytes data, packed());
  if (deflated) return named(*this, inflater->prefix(data, size, std::min(count, size)));
  return count <= kLongestPeek ? Bytes(peek(data.slice(0, count))) : data;
}

absl::StatusOr<Bytes> ZipEntry::read() const {
  GM_ASSIGN_OR_RETURN(Bytes content, deflated ? packed() : prefix(size));
  if (deflated) {
    GM_ASSIGN_OR_RETURN(content, named(*this, inflater->whole(content, size)));
  }
  if (crc != 0 && zip::checksum(content.view()) != crc) return corruptEntry(*this, "fails its checksum");
  return content;
}

absl::StatusOr<ZipReader> ZipReader::open(const Bytes& archive) {
  return open(archive, std::make_shared<Inflater>(archive.size()));
}

absl::StatusOr<ZipReader> ZipReader::open(const ZipEntry& entry) {
  GM_ASSIGN_OR_RETURN(const Bytes archive, entry.deflated ? entry.read() : entry.packed());
  return open(archive, entry.inflater);
}

absl::StatusOr<ZipReader> ZipReader::open(const Bytes& archive, const std::shared_ptr<Inflater>& inflater) {
  GM_ASSIGN_OR_RETURN(std::string_view directory, findDirectory(archive.view()));
  ZipReader reader;
  while (!directory.empty()) {
    if (reader.entries_.size() == limits::kArchiveEntries) {
      return overLimit("the archive has more than ", limits::kArchiveEntries, " entries");
    }
    GM_ASSIGN_OR_RETURN(ZipEntry entry, takeEntry(archive, directory));
    entry.inflater = inflater;
    reader.entries_.push_back(std::move(entry));
  }
  straightenSeparators(reader.entries_);
  for (const ZipEntry& entry : reader.entries_) {
    // Zip readers disagree on which of two such entries counts.
    if (!reader.positions_.emplace(entry.name, &entry - reader.entries_.data()).second) {
      return corruptEntry(entry, "is in it twice");
    }
  }
  return reader;
}

const ZipEntry* ZipReader::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : &entries_[found->second];
}

}  // namespace graphmatch
