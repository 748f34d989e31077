#include "frameworks/tflite/file/table.h"

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cstring>

#include "base/failure.h"
#include "frameworks/tflite/file/item_counter.h"
#include "graphmatch/base/limits.h"
#include "ir/elements.h"

namespace graphmatch::tflite {
namespace {

using flatbuffers::uoffset_t;

size_t widthOf(const Field& field) {
  if (field.kind == Field::Kind::String) return 1;
  return field.dtype == DType::Unknown ? sizeof(uoffset_t) : bitsOf(field.dtype) / 8;
}

int64_t scalarAt(const char* data, DType dtype, int64_t index = 0) {
  return loadInteger(dtype == DType::F32 ? DType::U32 : dtype, data, index);
}

const char* follow(const char* reference) { return reference + scalarAt(reference, DType::U32); }

const flatbuffers::Table& tableAt(const char* address) { return *reinterpret_cast<const flatbuffers::Table*>(address); }

flatbuffers::voffset_t offsetOfSlot(size_t slot) {
  return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
}

class TreeVerifier {
 public:
  // A FlatBuffer ends at 2 GB, whatever follows it in the file.
  TreeVerifier(const Bytes& file, BulkRanges* weights)
      : file_(file),
        verifier_(reinterpret_cast<const uint8_t*>(file.data()),
                  std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1), limits::kGraphNesting,
                  limits::kTfliteItems + 1),
        weights_(weights),
        items_(file.size()) {}

  uint64_t end() const { return end_; }

  Table verifyTable(const char* reference, std::string_view type) {
    const auto failInTable = [&] {
      failCorrupt(cat("a table of the kind ", type.empty() ? "that is new" : type, " lies outside the file"));
    };
    if (verifier_.VerifyOffset(positionOf(reference)) == 0) failInTable();
    const Table table({reference, sizeof(uoffset_t)}, type);
    const flatbuffers::Table& raw = tableAt(table.address());
    if (!raw.VerifyTableStart(verifier_)) failInTable();

    const auto* vtable = reinterpret_cast<const char*>(raw.GetVTable());
    const int64_t vtableSize = scalarAt(vtable, DType::U16);
    items_.add(1 + vtableSize / 64);  // `hasUnknownFields` reads all of a vtable.
    cover(vtable, vtableSize);
    cover(table.address(), sizeof(uoffset_t));
    for (size_t slot = 0; slot < table.fields().size(); ++slot) {
      const flatbuffers::voffset_t offset = raw.GetOptionalFieldOffset(offsetOfSlot(slot));
      if (offset != 0) verifyField(table, table.fields()[slot], positionOf(table.address()) + offset);
    }
    verifier_.EndTable();
    return table;
  }

 private:
  size_t positionOf(const char* address) const { return address - file_.data(); }
  void cover(const char* start, uint64_t size) { end_ = std::max(end_, positionOf(start) + size); }

  static void require(bool holds, const Field& field) {
    if (!holds) failCorrupt(cat("the field ", field.table, '.', field.name, " lies outside the file"));
  }

  void verifyField(const Table& table, const Field& field, size_t position) {
    const size_t width = field.kind == Field::Kind::Scalar ? widthOf(field) : sizeof(uoffset_t);
    require(verifier_.VerifyAlignment(position, width) && verifier_.Verify(position, width), field);
    const char* address = file_.data() + position;
    cover(address, width);
    if (field.kind == Field::Kind::Scalar) return;
    require(verifier_.VerifyOffset(position) != 0, field);
    if (field.kind == Field::Kind::Table || field.kind == Field::Kind::Union) {
      verifyTable(address, table.table(field.name).type());
    } else {
      verifyVector(field, follow(address));
    }
  }

  void verifyVector(const Field& field, const char* vector) {
    size_t end = 0;
    require(verifier_.VerifyVectorOrString(reinterpret_cast<const uint8_t*>(vector), widthOf(field), &end), field);
    const bool isString = field.kind == Field::Kind::String;
    if (isString) require(verifier_.Verify(end, 1) && file_.view()[end] == '\0', field);
    const uint64_t size = end - positionOf(vector);
    cover(vector, size + (isString ? 1 : 0));
    if (field.name == "data" || field.name == "custom_options") {
      if (weights_) weights_->add(file_, {vector, size});
      return;
    }
    items_.add(size / 16);
    if (field.kind != Field::Kind::Tables) return;
    for (size_t at = sizeof(uoffset_t); at < size; at += sizeof(uoffset_t)) verifyTable(vector + at, field.type);
  }

  const Bytes& file_;
  flatbuffers::Verifier verifier_;
  BulkRanges* weights_;
  ItemCounter items_;
  uint64_t end_ = 0;
};

}  // namespace

Table::Table(std::string_view reference, std::string_view type)
    : reference_(reference.empty() ? nullptr : reference.data()), type_(type), fields_(fieldsOf(type)) {}

const char* Table::address() const { return reference_ ? follow(reference_) : nullptr; }

const char* Table::fieldAt(size_t slot) const {
  if (!reference_) return nullptr;
  return reinterpret_cast<const char*>(tableAt(address()).GetAddressOf(offsetOfSlot(slot)));
}

bool Table::hasUnknownFields() const {
  if (!reference_) return false;
  const auto* vtable = reinterpret_cast<const char*>(tableAt(address()).GetVTable());
  const int64_t entries = scalarAt(vtable, DType::U16) / 2;
  for (int64_t entry = offsetOfSlot(fields_.size()) / 2; entry < entries; ++entry) {
    if (scalarAt(vtable, DType::U16, entry) != 0) return true;
  }
  return false;
}

int64_t Table::integer(std::string_view name) const {
  const size_t slot = slotOf(fields_, name);
  const char* field = fieldAt(slot);
  return field ? scalarAt(field, fields_[slot].dtype) : fields_[slot].defaultValue;
}

const char* Table::target(std::string_view name) const {
  const char* field = fieldAt(slotOf(fields_, name));
  return field ? follow(field) : nullptr;
}

std::string_view Table::bytes(std::string_view name) const {
  const char* vector = target(name);
  if (!vector) return {};
  return {vector + sizeof(uoffset_t), scalarAt(vector, DType::U32) * widthOf(fields_[slotOf(fields_, name)])};
}

std::vector<int64_t> Table::integers(std::string_view name) const {
  const Field& field = fields_[slotOf(fields_, name)];
  const std::string_view content = bytes(name);
  std::vector<int64_t> numbers(content.size() / widthOf(field));
  for (int64_t i = 0; i < std::ssize(numbers); ++i) numbers[i] = scalarAt(content.data(), field.dtype, i);
  return numbers;
}

Table Table::table(std::string_view name) const {
  const size_t slot = slotOf(fields_, name);
  std::string_view type = fields_[slot].type;
  if (fields_[slot].kind == Field::Kind::Union) {
    const std::span<const std::string_view> members = membersOf(type);
    const int64_t tag = integer(fields_[slot - 1].name);
    type = tag < std::ssize(members) ? members[tag] : "";
  }
  const char* field = fieldAt(slot);
  return field ? Table({field, sizeof(uoffset_t)}, type) : Table(type);
}

std::vector<Table> Table::tables(std::string_view name) const {
  const std::string_view references = bytes(name);
  std::vector<Table> tables(references.size() / sizeof(uoffset_t), Table(fields_[slotOf(fields_, name)].type));
  for (size_t i = 0; i < tables.size(); ++i) tables[i].reference_ = references.data() + i * sizeof(uoffset_t);
  return tables;
}

FlatBuffer verifyFlatBuffer(const Bytes& file, std::string_view rootType, BulkRanges* weights) {
  TreeVerifier verifier(file, weights);
  const Table root = verifier.verifyTable(file.data(), rootType);
  return {root, verifier.end()};
}

void failCorrupt(std::string_view fault) {
  failWith(absl::DataLossError(cat("the model is truncated or corrupt: ", fault)));
}

}  // namespace graphmatch::tflite
