#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"
#include "codecs/zip/format.h"
#include "codecs/zip/writer.h"
#include "frameworks/torch/pt2.h"
#include "support/testing.h"

/// Fixtures, and ways to take them apart and to damage them.
namespace graphmatch::pt2 {

using Entries = std::map<std::string, std::string>;

inline constexpr std::string_view kLayouts[] = {"flat", "pickled", "raw"};

inline Bytes fixture(std::string_view layout, std::string_view name) {
  return must(Bytes::fromFile(projectFile(cat("tests/fixtures/pt2/", layout, '/', name, ".pt2"))));
}

inline std::unique_ptr<Model> open(std::string_view layout, std::string_view name) {
  return must(read(fixture(layout, name)));
}

inline Entries entriesOf(const Bytes& archive) {
  Entries entries;
  const ZipReader zip = must(ZipReader::open(archive));
  for (const ZipEntry& entry : zip.entries()) entries[std::string(entry.name)] = must(entry.read()).view();
  return entries;
}

inline Bytes zipped(const Entries& entries) {
  StringOutput out;
  ZipWriter zip(out);
  for (const auto& [name, content] : entries) EXPECT_OK(zip.add(name, Bytes(content)));
  EXPECT_OK(zip.finish());
  return Bytes(out.take());
}

/// `content` as a deflate stream of blocks that compress nothing.
inline std::string deflateStream(std::string_view content) {
  std::string stream;
  do {
    const std::string_view block = content.substr(0, 0xFFFF);
    content.remove_prefix(block.size());
    stream += static_cast<char>(content.empty());
    for (const size_t byte : {block.size(), block.size() >> 8, ~block.size(), ~block.size() >> 8}) {
      stream += static_cast<char>(byte);
    }
    stream += block;
  } while (!content.empty());
  return stream;
}

/// `archive` with every entry deflated.
inline Bytes rezipped(const Bytes& archive) {
  StringOutput out;
  ZipWriter zip(out);
  for (const auto& [name, content] : entriesOf(archive)) {
    ZipEntry entry = must(ZipReader::open(zipped({{name, deflateStream(content)}}))).entries().front();
    entry.deflated = true;
    entry.size = content.size();
    entry.crc = zip::checksum(content);
    EXPECT_OK(zip.copy(name, entry));
  }
  EXPECT_OK(zip.finish());
  return Bytes(out.take());
}

/// The content of the entry whose name ends with `suffix`.
inline std::string& entryEnding(Entries& entries, std::string_view suffix) {
  for (auto& [name, content] : entries) {
    if (name.ends_with(suffix)) return content;
  }
  throw std::runtime_error(cat("no entry ends with ", suffix));
}

inline std::string graphText(const Bytes& archive) {
  Entries entries = entriesOf(archive);
  return entryEnding(entries, entries.contains("version") ? "program.json" : "models/model.json");
}

/// `archive` with the first `from` in one entry changed to `to`.
inline Bytes patched(const Bytes& archive, std::string_view from, std::string_view to,
                     std::string_view suffix = "models/model.json") {
  Entries entries = entriesOf(archive);
  std::string& content = entryEnding(entries, suffix);
  content.replace(content.find(from), from.size(), to);
  return zipped(entries);
}

inline absl::StatusOr<Bytes> written(const Model& model, const WriteOptions& options = {}) {
  StringOutput out;
  absl::Status status = write(model, out, options);
  if (!status.ok()) return status;
  return Bytes(out.take());
}

inline Value* inputWithKey(const Model& model, std::string_view key) {
  for (Value* input : model.graph().inputs()) {
    if (input->stored().key == key) return input;
  }
  return nullptr;
}

inline std::vector<double> numbersOf(const Value* value) { return must(value->stored().tensor->toDoubles()); }

}  // namespace graphmatch::pt2
