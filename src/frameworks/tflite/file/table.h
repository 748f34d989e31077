#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bulk_ranges.h"
#include "frameworks/tflite/dialect/schema.h"
#include "graphmatch/base/bytes.h"

namespace graphmatch::tflite {

/// A table of a FlatBuffer that `verifyFlatBuffer` has passed, read by the names of its fields. An absent table has
/// only defaults.
class Table {
 public:
  explicit Table(std::string_view type = {}) : type_(type), fields_(fieldsOf(type)) {}

  /// The table that the four bytes at `reference` point to. It is absent if those are empty.
  Table(std::string_view reference, std::string_view type);

  explicit operator bool() const { return reference_ != nullptr; }
  bool operator==(const Table& other) const { return type_ == other.type_ && address() == other.address(); }

  std::string_view type() const { return type_; }
  Fields fields() const { return fields_; }

  /// Tables may be shared, but a reference tells one place in a list from another.
  std::string_view reference() const { return {reference_, reference_ ? sizeof(uint32_t) : 0}; }
  const char* address() const;

  /// Whether a slot is in use that the schema lacks. Nothing tells what it holds, so the table cannot be copied.
  bool hasUnknownFields() const;

  bool has(std::string_view name) const { return fieldAt(slotOf(fields_, name)) != nullptr; }

  /// A scalar. A float gives its bits.
  int64_t integer(std::string_view name) const;

  /// The content of a string, or of a vector of scalars; and the latter as `integer` gives them.
  std::string_view bytes(std::string_view name) const;
  std::vector<int64_t> integers(std::string_view name) const;

  /// A table, or the member of a union; and a vector of tables.
  Table table(std::string_view name) const;
  std::vector<Table> tables(std::string_view name) const;

  /// What a field that is no scalar points to, or null.
  const char* target(std::string_view name) const;

 private:
  const char* fieldAt(size_t slot) const;

  const char* reference_ = nullptr;
  std::string_view type_;
  Fields fields_;
};

/// The start of a FlatBuffer, and where the last of its known parts ends.
struct FlatBuffer {
  Table root;
  uint64_t size = 0;
};

/// Checks every offset and length that the schema knows, in `file`, which is aligned to 8 bytes. Throws Failure.
/// The tables lie among the weights, which it adds to `weights` unless that is null.
FlatBuffer verifyFlatBuffer(const Bytes& file, std::string_view rootType, BulkRanges* weights = nullptr);

/// The error for a file that no interpreter would load.
[[noreturn]] void failCorrupt(std::string_view fault);

}  // namespace graphmatch::tflite
