#include "codecs/zip/writer.h"

#include <algorithm>

#include "base/status.h"
#include "codecs/zip/format.h"

namespace graphmatch {
namespace {

constexpr size_t kDataAlignment = 64;
constexpr uint64_t kMost16Bits = 0xFFFF;
constexpr uint16_t kVersionForDeflate = 20;
constexpr uint16_t kVersionForZip64 = 45;
constexpr uint16_t kFirstDosDate = 0x21;

/// Appends a little-endian number of `width` bytes. One that is too large becomes all ones, as zip64 wants.
void putNumber(std::string& out, uint64_t number, int width) {
  if (width < 8 && number >> (8 * width) != 0) number = ~uint64_t{0};
  for (int i = 0; i < width; ++i) out += static_cast<char>(number >> (8 * i));
}

bool hasLargeSize(const ZipEntry& entry) { return std::max(entry.size, entry.packedSize) >= zip::kSeeZip64; }

std::string zip64Field(const ZipEntry& entry, bool withOffset) {
  std::string numbers;
  if (hasLargeSize(entry)) {
    putNumber(numbers, entry.size, 8);
    putNumber(numbers, entry.packedSize, 8);
  }
  if (withOffset && entry.headerOffset >= zip::kSeeZip64) putNumber(numbers, entry.headerOffset, 8);
  if (numbers.empty()) return numbers;
  std::string field;
  putNumber(field, zip::kZip64Field, 2);
  putNumber(field, numbers.size(), 2);
  return field + numbers;
}

/// The fields that the local and the central header have in common.
void putSharedFields(std::string& out, const ZipEntry& entry, uint16_t flags, size_t extraSize) {
  const bool large = hasLargeSize(entry);
  putNumber(out, large || entry.headerOffset >= zip::kSeeZip64 ? kVersionForZip64 : kVersionForDeflate, 2);
  putNumber(out, flags | zip::kUtf8Flag, 2);
  putNumber(out, entry.deflated ? zip::kDeflated : zip::kStored, 2);
  putNumber(out, 0, 2);
  putNumber(out, kFirstDosDate, 2);
  putNumber(out, entry.crc, 4);
  putNumber(out, large ? zip::kSeeZip64 : entry.packedSize, 4);
  putNumber(out, large ? zip::kSeeZip64 : entry.size, 4);
  putNumber(out, entry.name.size(), 2);
  putNumber(out, extraSize, 2);
}

uint32_t checksumWithoutResidence(const Bytes& content) {
  constexpr size_t kStep = size_t{8} << 20;
  uint32_t crc = 0;
  for (size_t at = 0; at < content.size(); at += kStep) {
    const Bytes part = content.slice(at, kStep);
    crc = zip::checksum(part.view(), crc);
    part.releasePages();
  }
  return crc;
}

/// Passes bytes on and sums them.
class SummingOutput final : public Output {
 public:
  explicit SummingOutput(Output& next) : next_(next) {}
  uint32_t crc() const { return crc_; }

 private:
  absl::Status drain(std::string_view text) override {
    crc_ = zip::checksum(text, crc_);
    next_.write(text);
    return next_.flush();
  }

  Output& next_;
  uint32_t crc_ = 0;
};

}  // namespace

absl::Status ZipWriter::add(std::string_view name, const Bytes& content) {
  const uint32_t crc = checksumWithoutResidence(content);
  return addPacked({.name = name, .size = content.size(), .packedSize = content.size(), .crc = crc}, content);
}

absl::Status ZipWriter::copy(std::string_view name, const ZipEntry& entry) {
  GM_ASSIGN_OR_RETURN(const Bytes packed, entry.packed());
  ZipEntry renamed = entry;
  renamed.name = name;
  if (!entry.hasDescriptor || entry.deflated || hasLargeSize(entry)) return addPacked(std::move(renamed), packed);
  // As it was streamed, so that the copy of an archive from this writer has the same bytes.
  ZipEntry header{.name = name};
  GM_RETURN_IF_ERROR(writeHeader(header, zip::kDescriptorFlag));
  out_.stream(packed);
  renamed.headerOffset = header.headerOffset;
  finishStreamed(renamed);
  return absl::OkStatus();
}

absl::Status ZipWriter::addPacked(ZipEntry entry, const Bytes& packed) {
  GM_RETURN_IF_ERROR(writeHeader(entry, 0));
  out_.stream(packed);
  addToDirectory(entry, 0);
  return absl::OkStatus();
}

absl::Status ZipWriter::addStreamed(std::string_view name, const std::function<absl::Status(Output&)>& produce) {
  ZipEntry entry{.name = name};
  GM_RETURN_IF_ERROR(writeHeader(entry, zip::kDescriptorFlag));
  SummingOutput content(out_);
  GM_RETURN_IF_ERROR(produce(content));
  GM_RETURN_IF_ERROR(content.flush());
  entry.size = entry.packedSize = content.position();
  entry.crc = content.crc();
  finishStreamed(entry);
  return absl::OkStatus();
}

void ZipWriter::finishStreamed(const ZipEntry& entry) {
  std::string descriptor(zip::kDescriptor);
  putNumber(descriptor, entry.crc, 4);
  for (const uint64_t size : {entry.packedSize, entry.size}) putNumber(descriptor, size, hasLargeSize(entry) ? 8 : 4);
  out_.write(descriptor);
  addToDirectory(entry, zip::kDescriptorFlag);
}

absl::Status ZipWriter::writeHeader(ZipEntry& entry, uint16_t flags) {
  if (entry.name.size() > kMost16Bits) return invalid(quote(entry.name), " is too long a name for an archive entry");
  entry.headerOffset = position();
  std::string extra = zip64Field(entry, false) + "FB";
  const uint64_t unpadded = entry.headerOffset + zip::kLocalHeaderSize + entry.name.size() + extra.size() + 2;
  const size_t padding = (kDataAlignment - unpadded % kDataAlignment) % kDataAlignment;
  putNumber(extra, padding, 2);
  extra.append(padding, 'Z');

  std::string header(zip::kLocalHeader);
  putSharedFields(header, entry, flags, extra.size());
  append(header, entry.name, extra);
  out_.write(header);
  return absl::OkStatus();
}

void ZipWriter::addToDirectory(const ZipEntry& entry, uint16_t flags) {
  const std::string extra = zip64Field(entry, true);
  directory_ += zip::kCentralHeader;
  putNumber(directory_, kVersionForZip64, 2);
  putSharedFields(directory_, entry, flags, extra.size());
  directory_.append(10, '\0');  // No comment, the first disk, no attributes.
  putNumber(directory_, entry.headerOffset, 4);
  append(directory_, entry.name, extra);
  ++entryCount_;
}

absl::Status ZipWriter::finish() {
  const uint64_t directoryOffset = position();
  out_.write(directory_);
  std::string end;
  const auto putDirectory = [&](int countWidth, int offsetWidth) {
    putNumber(end, entryCount_, countWidth);
    putNumber(end, entryCount_, countWidth);
    putNumber(end, directory_.size(), offsetWidth);
    putNumber(end, directoryOffset, offsetWidth);
  };
  if (entryCount_ >= kMost16Bits || position() >= zip::kSeeZip64) {
    end += zip::kEnd64;
    putNumber(end, zip::kEnd64Size - 12, 8);
    putNumber(end, kVersionForZip64, 2);
    putNumber(end, kVersionForZip64, 2);
    putNumber(end, 0, 8);  // The first disk.
    putDirectory(8, 8);
    end += zip::kEnd64Locator;
    putNumber(end, 0, 4);
    putNumber(end, position(), 8);
    putNumber(end, 1, 4);  // The number of disks.
  }
  end += zip::kEnd;
  putNumber(end, 0, 4);
  putDirectory(2, 4);
  putNumber(end, 0, 2);  // No comment.
  out_.write(end);
  return out_.flush();
}

}  // namespace graphmatch
