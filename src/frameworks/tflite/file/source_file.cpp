#include "frameworks/tflite/file/source_file.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch::tflite {
namespace {

/// Tables are read in place, so a file at an unaligned address is copied.
Bytes aligned(const Bytes& file) {
  return reinterpret_cast<uintptr_t>(file.data()) % sizeof(uint64_t) == 0 ? file : Bytes(std::string(file.view()));
}

template <typename Item>
const Item& itemAt(const std::vector<Item>& items, int64_t index, std::string_view what) {
  if (index < 0 || index >= std::ssize(items))
    failCorrupt(cat("there is no ", what, ' ', index, " among ", items.size()));
  return items[index];
}

}  // namespace

SourceFile::SourceFile(const Bytes& file) : bytes(aligned(file)), sizeWithoutZip(file.size()) {
  const FlatBuffer flatBuffer = verifyFlatBuffer(bytes, "Model", &weights);
  root = flatBuffer.root;
  codes = root.tables("operator_codes");
  uint64_t end = flatBuffer.size;
  const auto noteEnd = [&](const Bytes& part) {
    if (!part.empty()) end = std::max<uint64_t>(end, part.data() + part.size() - bytes.data());
  };
  for (const Table& buffer : root.tables("buffers")) {
    Bytes content = payloadOr(buffer.bytes("data"), buffer.integer("offset"), buffer.integer("size"));
    noteEnd(content);
    if (buffer.hasUnknownFields()) buffersWithUnknownFields.insert(std::ssize(buffers));
    buffers.push_back(content.empty() ? nullptr
                                      : std::make_shared<const BufferStorage>(std::move(content), buffers.size()));
  }
  hasPayloads = end > flatBuffer.size;
  for (const Table& subgraph : root.tables("subgraphs")) {
    for (const std::string_view list : {"tensors", "operators"}) {
      if (!subgraph.bytes(list).empty()) subgraphOfList_.emplace(subgraph.bytes(list).data(), subgraphs.size());
    }
    for (const Table& op : subgraph.tables("operators")) noteEnd(customOptionsOf(op));
    subgraphs.push_back({subgraph, subgraph.tables("tensors")});
  }
  readEnd(end);
}

void SourceFile::readEnd(uint64_t start) {
  const Bytes rest = bytes.slice(start);
  const size_t padding = rest.view().find_first_not_of('\0');
  if (padding == std::string_view::npos) return;
  absl::StatusOr<ZipReader> archive = ZipReader::open(bytes);
  uint64_t zipStart = bytes.size();
  for (size_t i = 0; archive.ok() && i < archive->entries().size(); ++i)
    zipStart = std::min(zipStart, archive->entries()[i].headerOffset);
  if (zipStart >= start && zipStart < bytes.size()) {
    zip = *std::move(archive);
    sizeWithoutZip = zipStart;
    return;
  }
  // The offsets of a zip that was merely joined on count from its own start, so its bytes can stay as they are.
  const Bytes appended = rest.slice(padding);
  if (appended.view().starts_with("PK\3\4") && !ZipReader::open(appended).ok())
    failCorrupt("the zip at its end is incomplete");
  trailer = rest;
}

Bytes SourceFile::slice(std::string_view view) const {
  return view.empty() ? Bytes() : bytes.slice(view.data() - bytes.data(), view.size());
}

Bytes SourceFile::payloadOr(std::string_view inside, uint64_t offset, uint64_t size) const {
  // The converter leaves an offset of 1 where it has nothing to store.
  if (offset <= 1) return slice(inside);
  if (offset > bytes.size() || size > bytes.size() - offset)
    failCorrupt(cat(counted(size, "byte"), " at offset ", offset, " lie outside the file"));
  return bytes.slice(offset, size);
}

Bytes SourceFile::customOptionsOf(const Table& op) const {
  return payloadOr(op.bytes("custom_options"), op.integer("large_custom_options_offset"),
                   op.integer("large_custom_options_size"));
}

Table SourceFile::tableOf(std::string_view source, std::string_view type) const {
  const std::less<> precedes;
  const bool isInside = !precedes(source.data(), bytes.data()) && precedes(source.data(), bytes.data() + bytes.size());
  return isInside ? Table(source, type) : Table(type);
}

std::optional<Place> SourceFile::placeOf(const Table& tensorOrOperator) const {
  if (!tensorOrOperator) return std::nullopt;
  const char* reference = tensorOrOperator.reference().data();
  const auto [start, subgraph] = *std::prev(subgraphOfList_.upper_bound(reference));
  return Place{subgraph, (reference - start) / sizeof(uint32_t)};
}

std::optional<size_t> SourceFile::indexOf(const Graph& graph) const {
  if (&graph == &graph.model().graph() && root) return mainSubgraph;
  const Table table = tableOf(graph.source(), "SubGraph");
  if (!table) return std::nullopt;
  return (table.reference().data() - root.bytes("subgraphs").data()) / sizeof(uint32_t);
}

const SourceFile::Subgraph& SourceFile::subgraphAt(int64_t index) const { return itemAt(subgraphs, index, "subgraph"); }

const Table& SourceFile::tensorAt(size_t subgraph, int64_t index) const {
  return itemAt(subgraphs[subgraph].tensors, index, "tensor");
}

const Table& SourceFile::codeOf(const Table& op) const {
  return itemAt(codes, op.integer("opcode_index"), "operator code");
}

const std::shared_ptr<const BufferStorage>& SourceFile::bufferAt(int64_t index) const {
  static const std::shared_ptr<const BufferStorage> none;
  return index == 0 ? none : itemAt(buffers, index, "buffer");
}

int64_t builtinCodeOf(const Table& code) {
  return std::max(code.integer("builtin_code"), code.integer("deprecated_builtin_code"));
}

Table optionsOf(const Table& op) {
  return op.table(op.integer("builtin_options_2_type") != 0 ? "builtin_options_2" : "builtin_options");
}

}  // namespace graphmatch::tflite
