#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"
#include "frameworks/tflite/file/source_file.h"
#include "frameworks/tflite/write/flat_file.h"

namespace graphmatch::tflite {

/// How a file is laid out.
struct FileForm {
  /// The old file follows the new tables, which keep its numbering. That preserves what the schema lacks.
  bool keepsOldBytes = false;

  /// The weights follow the FlatBuffer, as they must beyond 2 GB.
  bool hasPayloads = false;

  /// Options are encoded anew even where they could be copied.
  bool reencodes = false;
};

/// An entry of a model's operator codes.
struct OperatorCode {
  int64_t builtin = 0;
  std::string custom;
  int64_t version = 1;

  static OperatorCode of(const Table& code);
  bool operator<(const OperatorCode& other) const {
    return std::tie(builtin, custom, version) < std::tie(other.builtin, other.custom, other.version);
  }
};

/// The lists that all subgraphs of a file share, as they grow. Its members throw Failure.
class WriteState {
 public:
  WriteState(const Model& model, const SourceFile& source, FileForm form);

  const Model& model() const { return operators_.model(); }
  Operators& operators() { return operators_; }
  const SourceFile& source() const { return source_; }
  const FileForm& form() const { return form_; }
  FlatFile& file() { return file_; }

  /// The tables of a list that keep their numbers.
  std::vector<Table> kept(const Table& owner, std::string_view list) const;

  /// The index of the buffer with the old buffer's bytes; and with the elements of `tensor`. Each is written once.
  int64_t bufferOf(int64_t oldIndex);
  int64_t bufferOf(const Tensor& tensor);

  /// Readers of metadata do not look behind the FlatBuffer.
  int64_t addInnerBuffer(const Bytes& bytes);

  /// The weight whose content `value` is, if it is a body's input for a constant operand; or null.
  const Value* passedWeightOf(const Value& value);

  int64_t indexOf(const OperatorCode& code);

  /// The codes that the file did not have.
  const std::vector<OperatorCode>& newCodes() const { return newCodes_; }
  bool hasCustomOperator() const { return hasCustomOperator_; }

  /// Numbers a graph that no operator holds, before any is written.
  int64_t reserveSubgraph(const Graph& graph);
  int64_t indexOfFunction(std::string_view name) const;
  void setSubgraph(int64_t index, Record subgraph) { subgraphs_[index] = std::move(subgraph); }

  /// Numbers the subgraph for a nested `graph`. The copies of one subgraph become one again, unless they now differ.
  int64_t addSubgraph(const Graph& graph, Record subgraph);

  /// Puts the lists into the table of the model.
  void finish(Record& root);

  std::vector<std::string> warnings;

 private:
  int64_t addBuffer(Record buffer, Blob blob, bool isPayload);

  Operators operators_;
  const SourceFile& source_;
  FileForm form_;
  FlatFile file_;
  std::vector<Table> oldBuffers_;
  NumberedRecords buffers_;
  NumberedRecords codes_;
  NumberedRecords subgraphs_;
  absl::flat_hash_map<int64_t, int64_t> indexOfOldBuffer_;
  std::map<std::tuple<const Storage*, DType, int64_t, std::vector<int64_t>, std::vector<int64_t>>, int64_t>
      indexOfTensor_;
  absl::flat_hash_map<const Value*, const Value*> operandForInput_;  // Of the bodies that were asked about.
  std::map<OperatorCode, int64_t> indexOfCode_;
  std::map<OperatorCode, size_t> oldIndexOfCode_;
  std::vector<OperatorCode> newCodes_;
  bool hasCustomOperator_ = false;
  StringMap<int64_t> indexOfFunction_;
  absl::flat_hash_map<size_t, int64_t> firstCopyOfSubgraph_;
};

}  // namespace graphmatch::tflite
