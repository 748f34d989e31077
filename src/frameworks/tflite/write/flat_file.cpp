#include "frameworks/tflite/write/flat_file.h"

#include <flatbuffers/flatbuffers.h>

#include <cstring>

#include "base/failure.h"
#include "base/word_list.h"

namespace graphmatch::tflite {
namespace {

std::string describe(const Table& table) {
  const bool hasName = isAmong(table.type(), "Tensor SubGraph");
  return cat("the table ", table.type(), hasName ? cat(" of ", quote(table.bytes("name"))) : "");
}

constexpr uint64_t kAlignment = 16;
constexpr uint64_t kSizeOfLength = sizeof(flatbuffers::uoffset_t);
constexpr uint64_t kLargestFlatBuffer = FLATBUFFERS_MAX_BUFFER_SIZE - kAlignment;

constexpr uint64_t kBuilderSlack = 1 << 20;  // The builder keeps its own notes in the same buffer.

uint64_t alignedUp(uint64_t position) { return (position + kAlignment - 1) / kAlignment * kAlignment; }

/// Where the length of a vector goes, so that its bytes are aligned.
uint64_t startOfVector(uint64_t position) { return alignedUp(position + kSizeOfLength) - kSizeOfLength; }

}  // namespace

/// The library's builder works from the back, and knows an object by its distance from the end of the tables. What
/// follows the tables has a negative one.
class FlatFile::TableWriter {
 public:
  /// `size` is that of all tables, as far as it is known.
  TableWriter(const FlatFile& file, uint64_t size) : file_(file), size_(size), builder_(size + kBuilderSlack) {
    builder_.Align(kAlignment);
  }

  bool isInReach() const { return isInReach_; }

  /// The result lives as long as this object.
  std::string_view write(const Record& root, std::string_view identifier) {
    const auto distance = static_cast<flatbuffers::uoffset_t>(buildTable(root));
    builder_.Finish(flatbuffers::Offset<void>(distance), std::string(identifier).c_str());
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  using Distance = int64_t;
  using ContentKind = Record::Content::Kind;

  Distance distanceOf(Section section, uint64_t position) const {
    return -static_cast<Distance>(file_.startOf(section) + position);
  }
  Distance distanceOfOld(const char* address) const {
    return distanceOf(Section::OldBytes, address - file_.oldBytes_.data());
  }

  flatbuffers::uoffset_t offsetBetween(Distance from, Distance to) {
    isInReach_ = isInReach_ && std::cmp_less(static_cast<Distance>(size_) - to, kLargestFlatBuffer);
    return static_cast<flatbuffers::uoffset_t>(from - to);
  }

  Distance place(const Record& record) {
    return record.isChanged() || file_.oldBytes_.empty() ? buildTable(record) : distanceOfOld(record.old().address());
  }

  Distance buildTable(const Record& record) {
    if (record.old().hasUnknownFields())
      fail("the edit changes ", describe(record.old()), ", which has fields from a newer schema");
    const Fields fields = record.old().fields();
    std::vector<std::optional<Distance>> targets;
    for (const Field& field : fields)
      targets.push_back(field.kind == Field::Kind::Scalar ? std::nullopt : targetOf(record, field));
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (size_t slot = 0; slot < fields.size(); ++slot) {
      const flatbuffers::voffset_t entry = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
      if (fields[slot].kind == Field::Kind::Scalar) addScalar(record, fields[slot], entry);
      if (const std::optional<Distance>& target = targets[slot]) {
        builder_.Align(kSizeOfLength);
        builder_.AddElement(entry, offsetBetween(builder_.GetSize() + Distance{kSizeOfLength}, *target));
      }
    }
    return builder_.EndTable(start);
  }

  void addScalar(const Record& record, const Field& field, flatbuffers::voffset_t entry) {
    const Record::Content* change = record.changeOf(field);
    if (change && change->kind == ContentKind::InSection)
      return builder_.AddElement<uint64_t>(entry, size_ + file_.startOf(change->section) + change->number);
    const int64_t number = change ? change->number : record.old().integer(field.name);
    if (number == field.defaultValue || (change && change->kind == ContentKind::Absent)) return;
    switch (bitsOf(field.dtype)) {
      case 8: return builder_.AddElement(entry, static_cast<uint8_t>(number));
      case 16: return builder_.AddElement(entry, static_cast<uint16_t>(number));
      case 32: return builder_.AddElement(entry, static_cast<uint32_t>(number));
      default: return builder_.AddElement(entry, number);
    }
  }

  std::optional<Distance> targetOf(const Record& record, const Field& field) {
    const Record::Content* change = record.changeOf(field);
    if (!change) return record.old().has(field.name) ? std::optional(targetAsItWas(record.old(), field)) : std::nullopt;
    if (change->kind == ContentKind::Absent) return std::nullopt;
    if (change->kind == ContentKind::InSection) return distanceOf(change->section, change->number);
    if (change->kind == ContentKind::Bytes) return buildBytes(field, change->bytes);
    return field.kind == Field::Kind::Tables ? buildList(change->tables) : place(change->tables[0]);
  }

  Distance targetAsItWas(const Table& table, const Field& field) {
    if (!file_.oldBytes_.empty()) return distanceOfOld(table.target(field.name));
    if (field.kind == Field::Kind::String || field.kind == Field::Kind::Vector)
      return buildBytes(field, table.bytes(field.name));
    if (field.kind != Field::Kind::Tables) return buildTable(Record(table.table(field.name)));
    const std::vector<Table> tables = table.tables(field.name);
    return buildList(std::vector<Record>(tables.begin(), tables.end()));
  }

  Distance buildBytes(const Field& field, std::string_view bytes) {
    if (builder_.GetSize() + bytes.size() > kLargestFlatBuffer / 2)
      failWith(overLimit("the model's tables exceed 1 GB"));
    if (field.kind == Field::Kind::String) return builder_.CreateString(std::string(bytes)).o;
    const size_t width = bitsOf(field.dtype) / 8;
    uint8_t* elements = nullptr;
    const Distance vector = builder_.CreateUninitializedVector(bytes.size() / width, width, &elements);
    if (!bytes.empty()) std::memcpy(elements, bytes.data(), bytes.size());
    return vector;
  }

  Distance buildList(const std::vector<Record>& records) {
    std::vector<Distance> targets;
    targets.reserve(records.size());
    for (const Record& record : records) targets.push_back(place(record));
    flatbuffers::uoffset_t* offsets = nullptr;
    const Distance vector = builder_.CreateUninitializedVector(targets.size(), &offsets).o;
    for (size_t i = 0; i < targets.size(); ++i)
      offsets[i] = offsetBetween(vector - static_cast<Distance>((i + 1) * kSizeOfLength), targets[i]);
    return vector;
  }

  const FlatFile& file_;
  uint64_t size_;
  flatbuffers::FlatBufferBuilder builder_;
  bool isInReach_ = true;
};

Blob Blob::of(const Bytes& bytes) {
  return {bytes.size(), [bytes](Output& out) {
            out.stream(bytes);
            bytes.releasePages();
            return absl::OkStatus();
          }};
}

uint64_t FlatFile::addVector(Blob blob) {
  const uint64_t position = startOfVector(vectorsSize_);
  vectorsSize_ = position + kSizeOfLength + blob.size;
  vectors_.push_back(std::move(blob));
  return position;
}

uint64_t FlatFile::addPayload(Blob blob) {
  const uint64_t position = alignedUp(payloadsSize_);
  payloadsSize_ = position + blob.size;
  payloads_.push_back(std::move(blob));
  return position;
}

uint64_t FlatFile::startOf(Section section) const {
  if (section == Section::Vectors) return 0;
  return alignedUp(vectorsSize_) + (section == Section::Payloads ? alignedUp(oldBytes_.size()) : 0);
}

// The offsets of payloads count from the start of the file, so the first pass finds how large the tables are.
bool FlatFile::finish(const Record& root, std::string_view identifier) {
  const uint64_t sizeOfTables = TableWriter(*this, 0).write(root, identifier).size();
  TableWriter writer(*this, sizeOfTables);
  tables_ = writer.write(root, identifier);
  return writer.isInReach() && tables_.size() + vectorsSize_ < kLargestFlatBuffer;
}

absl::Status FlatFile::write(Output& out) const {
  const uint64_t start = out.position();
  const auto padTo = [&](uint64_t (*next)(uint64_t)) {
    const uint64_t position = out.position() - start;
    out.write(std::string(next(position) - position, '\0'));
  };
  out.write(tables_);
  for (const Blob& vector : vectors_) {
    padTo(startOfVector);
    const auto length = flatbuffers::EndianScalar(static_cast<flatbuffers::uoffset_t>(vector.size));
    out.write({reinterpret_cast<const char*>(&length), sizeof(length)});
    GM_RETURN_IF_ERROR(vector.write(out));
  }
  if (!oldBytes_.empty()) padTo(alignedUp);
  out.stream(oldBytes_);
  for (const Blob& payload : payloads_) {
    padTo(alignedUp);
    GM_RETURN_IF_ERROR(payload.write(out));
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::tflite
