#pragma once

#include <functional>
#include <string_view>

#include "codecs/json/writer.h"
#include "codecs/zip/writer.h"
#include "frameworks/torch/archive/archive.h"

namespace graphmatch::pt2 {

/// Writes an archive as a series of changes to the one that was read. Paths are relative to its root folder.
class ArchiveWriter {
 public:
  ArchiveWriter(const Archive& base, Output& out) : base_(base), out_(out), zip_(out) {}

  /// Each of these writes an entry at once, in place of any old one.
  void put(std::string_view path, const Bytes& content);
  void putTensor(std::string_view path, const Tensor& tensor);
  void putStreamed(std::string_view path, const std::function<void(Output&)>& produce);
  void putJson(std::string_view path, const std::function<void(JsonWriter&)>& produce);

  void remove(std::string_view path) { superseded_.emplace(path); }

  /// Copies the remaining entries, in their order, and ends the archive.
  void finish();

 private:
  const Archive& base_;
  Output& out_;
  ZipWriter zip_;
  StringSet superseded_;
};

}  // namespace graphmatch::pt2
