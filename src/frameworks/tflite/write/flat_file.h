#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/tflite/write/record.h"
#include "graphmatch/base/output.h"

namespace graphmatch::tflite {

/// Bytes that are not held until they are written.
struct Blob {
  uint64_t size = 0;
  std::function<absl::Status(Output&)> write;

  static Blob of(const Bytes& bytes);
};

/// A FlatBuffer whose tables come first, and then each Section. Offsets point only forward, so the tables can refer to
/// weights that are streamed, and to old tables that cannot be copied.
class FlatFile {
 public:
  /// Unless `oldBytes` is empty, the tables of a record that are unchanged stay where they are in those.
  explicit FlatFile(Bytes oldBytes = {}) : oldBytes_(std::move(oldBytes)) {}

  /// They return where the blob is in its section. Its bytes are aligned to 16 in the file.
  uint64_t addVector(Blob blob);
  uint64_t addPayload(Blob blob);

  /// Encodes the tables. It returns false if one of them would refer further than the 2 GB that an offset reaches.
  /// Throws Failure.
  bool finish(const Record& root, std::string_view identifier);

  absl::Status write(Output& out) const;

 private:
  class TableWriter;

  /// Counted from the end of the tables.
  uint64_t startOf(Section section) const;

  Bytes oldBytes_;
  std::string tables_;
  std::vector<Blob> vectors_;
  std::vector<Blob> payloads_;
  uint64_t vectorsSize_ = 0;
  uint64_t payloadsSize_ = 0;
};

}  // namespace graphmatch::tflite
