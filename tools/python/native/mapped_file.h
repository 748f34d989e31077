#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "graphmatch/base/bytes.h"

// A notebook often exports to the same path again while a model is alive. That would change the numbers in a mapping,
// and reading one whose file has been cut short would end the process.
namespace gm::python {

/// A copy of `bytes`, unless they are mapped from a file of over 256 MB.
graphmatch::Bytes copiedIfSmall(const graphmatch::Bytes& bytes);

/// Notices that a file has changed.
class WatchedFile {
 public:
  /// Watches whatever has this path.
  explicit WatchedFile(std::string path) : path_(std::move(path)), first_(stamp()) {}

  /// Watches the file behind `mapping`. Putting another in its place does no harm.
  WatchedFile(std::string path, graphmatch::Bytes mapping)
      : path_(std::move(path)), mapping_(std::move(mapping)), first_(stamp()) {}

  /// Throws Failure.
  void requireUnchanged() const;

 private:
  /// The inode, the size, and the time of the last write in seconds and nanoseconds.
  using Stamp = std::tuple<uint64_t, int64_t, int64_t, int64_t>;
  Stamp stamp() const;

  std::string path_;
  graphmatch::Bytes mapping_;
  Stamp first_;
};

}  // namespace gm::python
