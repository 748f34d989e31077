#include "frameworks/tflite/write/record.h"

#include <algorithm>
#include <tuple>

#include "base/failure.h"
#include "ir/elements.h"

namespace graphmatch::tflite {
namespace {

using ContentKind = Record::Content::Kind;

std::string packed(const Field& field, std::span<const int64_t> numbers) {
  const DType dtype = field.dtype == DType::F32 ? DType::U32 : field.dtype;
  std::string bytes(numbers.size() * bitsOf(dtype) / 8, '\0');
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    if (!storeInteger(dtype, bytes.data(), i, numbers[i])) fail(field.name, " cannot be ", numbers[i]);
  }
  return bytes;
}

bool isUnchanged(const Record& record, const Table& table) { return !record.isChanged() && record.old() == table; }

}  // namespace

bool Record::Content::operator==(const Content& other) const {
  return std::tie(kind, number, bytes, tables, section) ==
         std::tie(other.kind, other.number, other.bytes, other.tables, other.section);
}

const Record::Content* Record::changeOf(const Field& field) const {
  const auto found = changes_.find(&field);
  return found == changes_.end() ? nullptr : &found->second;
}

bool Record::needsOldBytes() const {
  if (old_.hasUnknownFields()) return true;
  const auto needs = [](const Table& table) { return table && Record(table).needsOldBytes(); };
  return std::any_of(old_.fields().begin(), old_.fields().end(), [&](const Field& field) {
    if (const Content* change = changeOf(field))
      return std::any_of(change->tables.begin(), change->tables.end(), std::mem_fn(&Record::needsOldBytes));
    if (field.kind == Field::Kind::Table || field.kind == Field::Kind::Union) return needs(old_.table(field.name));
    const std::vector<Table> tables =
        field.kind == Field::Kind::Tables ? old_.tables(field.name) : std::vector<Table>();
    return std::any_of(tables.begin(), tables.end(), needs);
  });
}

void Record::set(std::string_view name, bool isAsItWas, Content content) {
  const Field* field = &fieldNamed(name);
  if (isAsItWas) {
    changes_.erase(field);
  } else {
    changes_[field] = std::move(content);
  }
}

void Record::clear(std::string_view name) { set(name, !old_.has(name), {}); }

void Record::setInteger(std::string_view name, int64_t number) {
  packed(fieldNamed(name), {&number, 1});  // Checks that it fits.
  set(name, old_.integer(name) == number, {ContentKind::Scalar, number});
}

void Record::setIntegers(std::string_view name, std::span<const int64_t> numbers) {
  setBytes(name, packed(fieldNamed(name), numbers));
}

void Record::setBytes(std::string_view name, std::string_view bytes) {
  set(name, old_.has(name) && old_.bytes(name) == bytes, {.kind = ContentKind::Bytes, .bytes = std::string(bytes)});
}

void Record::setTable(std::string_view name, Record table) {
  const size_t slot = slotOf(old_.fields(), name);
  const Field& field = old_.fields()[slot];
  if (field.kind == Field::Kind::Union)
    setInteger(old_.fields()[slot - 1].name, numberOfMember(field.type, table.old().type()).value_or(0));
  const bool isAsItWas = isUnchanged(table, old_.table(name));
  Content content{ContentKind::Tables};
  content.tables.push_back(std::move(table));
  set(name, isAsItWas, std::move(content));
}

void Record::setTables(std::string_view name, std::vector<Record> tables) {
  const std::vector<Table> before = old_.tables(name);
  const bool isAsItWas =
      old_.has(name) && std::equal(tables.begin(), tables.end(), before.begin(), before.end(), isUnchanged);
  set(name, isAsItWas, {.kind = ContentKind::Tables, .tables = std::move(tables)});
}

void Record::setPosition(std::string_view name, Section section, uint64_t position) {
  set(name, false, {.kind = ContentKind::InSection, .number = static_cast<int64_t>(position), .section = section});
}

int64_t NumberedRecords::add(Record record, std::optional<size_t> wanted) {
  if (!wanted || *wanted >= isTaken_.size() || isTaken_[*wanted]) {
    records_.push_back(std::move(record));
    return std::ssize(records_) - 1;
  }
  isTaken_[*wanted] = true;
  records_[*wanted] = std::move(record);
  return static_cast<int64_t>(*wanted);
}

}  // namespace graphmatch::tflite
