#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/tflite/file/table.h"

namespace graphmatch::tflite {

/// The parts of a file that follow its new tables, in order.
enum class Section : uint8_t { Vectors, OldBytes, Payloads };

/// A table that is to be written: one that was read, or a new one, with some fields changed. Setting a field to what
/// it holds is no change.
class Record {
 public:
  struct Content {
    enum class Kind : uint8_t { Absent, Scalar, Bytes, Tables, InSection };

    Kind kind = Kind::Absent;
    int64_t number = 0;  ///< A scalar, or a position in `section`.
    std::string bytes;
    std::vector<Record> tables;
    Section section = Section::Vectors;

    bool operator==(const Content& other) const;
  };

  explicit Record(const Table& old) : old_(old) {}
  explicit Record(std::string_view type) : old_(type) {}

  const Table& old() const { return old_; }
  bool isChanged() const { return !old_ || !changes_.empty(); }
  bool operator==(const Record& other) const { return old_ == other.old_ && changes_ == other.changes_; }

  /// What the field is set to; null if it is as it was.
  const Content* changeOf(const Field& field) const;

  /// Whether it has, or leads to, a table with fields that the schema lacks.
  bool needsOldBytes() const;

  void clear(std::string_view name);

  /// A float is given by its bits. It fails for a number that does not fit the field.
  void setInteger(std::string_view name, int64_t number);
  void setIntegers(std::string_view name, std::span<const int64_t> numbers);

  /// A string, or the elements of a vector.
  void setBytes(std::string_view name, std::string_view bytes);

  /// For a union, this also sets the tag.
  void setTable(std::string_view name, Record table);
  void setTables(std::string_view name, std::vector<Record> tables);

  /// Makes a vector the one that starts at `position` of `section`, or a scalar that place's offset in the file.
  void setPosition(std::string_view name, Section section, uint64_t position);

 private:
  const Field& fieldNamed(std::string_view name) const { return old_.fields()[slotOf(old_.fields(), name)]; }
  void set(std::string_view name, bool isAsItWas, Content content);

  Table old_;
  std::map<const Field*, Content> changes_;
};

/// A list of tables that others refer to by index.
class NumberedRecords {
 public:
  /// The list starts with the `kept` tables, whose numbers then stay.
  explicit NumberedRecords(std::span<const Table> kept = {})
      : records_(kept.begin(), kept.end()), isTaken_(kept.size()) {}

  /// `record` takes the place of the kept table `wanted`, unless another has; or else it goes last.
  int64_t add(Record record, std::optional<size_t> wanted = std::nullopt);

  Record& operator[](int64_t index) { return records_[index]; }
  std::vector<Record> take() { return std::move(records_); }

 private:
  std::vector<Record> records_;
  std::vector<bool> isTaken_;
};

}  // namespace graphmatch::tflite
