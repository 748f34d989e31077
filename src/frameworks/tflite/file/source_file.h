#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codecs/zip/reader.h"
#include "frameworks/tflite/file/table.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tflite {

inline constexpr std::string_view kFileIdentifier = "TFL3";
inline constexpr int64_t kSchemaVersion = 3;

/// The bytes of one of a file's buffers.
class BufferStorage final : public Storage {
 public:
  BufferStorage(Bytes bytes, size_t index) : bytes_(std::move(bytes)), index_(index) {}

  uint64_t size() const override { return bytes_.size(); }
  absl::StatusOr<Bytes> read(uint64_t /*count*/) const override { return bytes_; }

  const Bytes& bytes() const { return bytes_; }
  size_t index() const { return index_; }

 private:
  Bytes bytes_;
  size_t index_;
};

/// The index of an operand or a result that an operator leaves out.
inline constexpr int64_t kAbsentTensor = -1;

/// Where a tensor or an operator is listed.
struct Place {
  size_t subgraph;
  size_t index;
};

/// A verified .tflite. The source of a graph, a node or a value is the `Table::reference` of its table.
struct SourceFile final : Envelope {
  struct Subgraph {
    Table table;
    std::vector<Table> tensors;
  };

  /// An empty file, for a model that was not read from one.
  SourceFile() = default;

  /// Throws Failure.
  explicit SourceFile(const Bytes& file);

  /// The part of the file that `view` is.
  Bytes slice(std::string_view view) const;

  /// The bytes that follow the FlatBuffer where a table's fields `offset` and `size` say so; or else `inside`.
  Bytes payloadOr(std::string_view inside, uint64_t offset, uint64_t size) const;
  Bytes customOptionsOf(const Table& op) const;

  /// The table behind a source; absent if that is not of this file.
  Table tableOf(std::string_view source, std::string_view type) const;
  std::optional<Place> placeOf(const Table& tensorOrOperator) const;
  std::optional<size_t> indexOf(const Graph& graph) const;

  /// They fail for an index that is out of range.
  const Subgraph& subgraphAt(int64_t index) const;
  const Table& tensorAt(size_t subgraph, int64_t index) const;
  const Table& codeOf(const Table& op) const;

  /// Null for an empty buffer.
  const std::shared_ptr<const BufferStorage>& bufferAt(int64_t index) const;

  Bytes bytes;
  BulkRanges weights;
  Table root{"Model"};
  std::vector<Subgraph> subgraphs;
  size_t mainSubgraph = 0;
  size_t functionCount = 0;  ///< Of the model that was read.
  std::vector<Table> codes;
  std::vector<std::shared_ptr<const BufferStorage>> buffers;
  std::set<int64_t> buffersWithUnknownFields;
  bool hasPayloads = false;

  std::optional<ZipReader> zip;
  uint64_t sizeWithoutZip = 0;
  Bytes trailer;  ///< Anything else at the end of the file.

  /// Why the graphs do not say all that the file does, so that an edit cannot be saved; or empty.
  std::string obstacle;

 private:
  void readEnd(uint64_t start);

  std::map<const char*, size_t> subgraphOfList_;  // By the start of its tensors, and of its operators.
};

/// An operator's code, from the table `code`.
int64_t builtinCodeOf(const Table& code);

/// The member of whichever union an operator uses for its options.
Table optionsOf(const Table& op);

}  // namespace graphmatch::tflite
