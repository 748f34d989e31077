#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "graphmatch/base/bytes.h"

namespace gm::python {

/// Watches the file behind a mapping. Reading one whose file has been cut short would end the process.
class MappedFile {
 public:
  /// `bytes` must be mapped.
  MappedFile(graphmatch::Bytes bytes, std::string path);

  /// Throws Failure if the file has been written to. Putting another file in its place does no harm.
  void requireUnchanged() const;

 private:
  /// The size, and the time of the last write in seconds and nanoseconds.
  using Stamp = std::tuple<int64_t, int64_t, int64_t>;
  Stamp stamp() const;

  graphmatch::Bytes bytes_;
  std::string path_;
  Stamp first_;
};

}  // namespace gm::python
