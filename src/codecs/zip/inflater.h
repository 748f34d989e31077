#pragma once

#include <cstdint>
#include <mutex>

#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"

namespace graphmatch {

/// Inflates the entries of one file, those of archives inside it included, and holds them to the limits together.
/// Errors read as what follows the entry's name in a sentence.
class Inflater {
 public:
  explicit Inflater(uint64_t fileSize);

  /// How many more bytes `whole` will give.
  uint64_t room() const;

  /// The `size` bytes that `packed` inflates to. They are taken to stay in memory.
  absl::StatusOr<Bytes> whole(const Bytes& packed, uint64_t size);

  /// At least the first `count` of them. Many reads of one entry in a row cost about as much as the longest.
  absl::StatusOr<Bytes> prefix(const Bytes& packed, uint64_t size, uint64_t count);

 private:
  mutable std::mutex mutex_;
  uint64_t room_;
  uint64_t mostWork_;
  uint64_t work_ = 0;
  Bytes lastPacked_;
  Bytes lastPrefix_;
};

}  // namespace graphmatch
