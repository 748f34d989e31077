#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "frameworks/onnx/onnx.h"
#include "support/inspection.h"
#include "support/testing.h"

// Models spelt byte by byte, with ONNX's field numbers, for what no exporter would write.
namespace graphmatch::onnx {

inline std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

inline std::string field(uint64_t number, std::string_view bytes) {
  return cat(varint(number << 3 | 2), varint(bytes.size()), bytes);
}

inline std::string integer(uint64_t number, uint64_t value) { return varint(number << 3) + varint(value); }

/// These are fields of a graph.
inline std::string node(std::string_view op, const std::vector<std::string>& inputs, std::string_view output,
                        std::string_view more = "") {
  const std::string reads = join(inputs, "", [](const std::string& name) { return field(1, name); });
  return field(1, cat(reads, field(2, output), field(4, op), more));
}

inline std::string scalar(std::string_view name) {
  return field(1, name) + field(2, field(1, integer(1, 1) + field(2, "")));
}
inline std::string input(std::string_view name) { return field(11, scalar(name)); }
inline std::string output(std::string_view name) { return field(12, scalar(name)); }

inline std::string floats(std::string_view name, uint64_t count, std::string_view data) {
  return field(5, cat(integer(1, count), integer(2, 1), field(8, name), data));
}

inline std::string external(std::string_view location, std::string_view offset = "0") {
  return cat(field(13, field(1, "location") + field(2, location)), field(13, field(1, "offset") + field(2, offset)),
             integer(14, 1));
}

/// A field of a node.
inline std::string subgraph(std::string_view name, std::string_view graph) {
  return field(5, cat(field(1, name), field(6, graph), integer(20, 5)));
}

inline std::string modelBytes(std::string_view graph) {
  return cat(integer(1, 8), field(7, graph), field(8, integer(2, 16)));
}

inline absl::StatusOr<std::unique_ptr<Model>> load(std::string bytes, const std::filesystem::path& folder = {}) {
  return read(Bytes(std::move(bytes)), folder);
}

inline std::string fixtureBytes(std::string_view name) {
  return readFile(projectFile(cat("tests/fixtures/onnx/", name, ".onnx")));
}

inline absl::StatusOr<std::string> encode(const Model& model, const WriteOptions& options = {}) {
  StringOutput out;
  absl::Status status = write(model, out, options);
  if (!status.ok()) return status;
  return out.take();
}

}  // namespace graphmatch::onnx
