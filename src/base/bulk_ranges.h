#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "graphmatch/base/bytes.h"

namespace graphmatch {

/// Keeps the weights of a mapped file out of memory while the headers between them are read.
///
/// Linux caches a file in blocks of up to 2 MB, by how it was written or first read, and reading one byte maps the
/// whole block. A few hundred headers may thus make the whole file resident. It never maps across the border of a
/// memory area, however, so each weight gets an area of its own for as long as this object lives.
class BulkRanges {
 public:
  BulkRanges() = default;
  BulkRanges(BulkRanges&& other) noexcept : file_(std::move(other.file_)), count_(std::exchange(other.count_, 0)) {}
  BulkRanges& operator=(BulkRanges&&) = delete;
  ~BulkRanges();

  /// Says that `range`, a part of `file`, is mostly passed over. Only speed and memory depend on that being true.
  /// All calls name the same file.
  void add(const Bytes& file, std::string_view range);

 private:
  Bytes file_;
  size_t count_ = 0;
};

}  // namespace graphmatch
