#pragma once

#include <absl/container/flat_hash_map.h>

#include "frameworks/tflite/write/write_state.h"

namespace graphmatch::tflite {

/// The tensors of one subgraph. Its members throw Failure.
class TensorWriter {
 public:
  TensorWriter(const Graph& graph, WriteState& state);

  /// The index of an input of the graph, as its owner or its caller passes it.
  int64_t addInput(const Value& input);

  /// The index by which operators read or write `value`; -1 for one that is absent.
  int64_t indexOf(const Value* value);

  /// The index of a further tensor with the name and the type of `result`.
  int64_t addLike(const Value& result) { return tensors_.add(recordOf(result, sourceOf(result))); }

  /// The index of a copy of a tensor that no value stands for, such as the scales of blocks.
  int64_t copyOf(size_t oldSubgraph, int64_t oldIndex);

  std::vector<Record> take() { return tensors_.take(); }

 private:
  Table sourceOf(const Value& value) const;
  Record recordOf(const Value& value, const Table& old);
  void setQuantisation(Record& tensor, const Type& type, const Type& old);
  void renumberDetails(Record& tensor);
  void setContent(Record& tensor, const Value& weight);
  int64_t add(Record tensor);

  WriteState& state_;
  const SourceFile& source_;
  std::optional<size_t> oldSubgraph_;
  NumberedRecords tensors_;
  absl::flat_hash_map<const Value*, int64_t> indices_;
  absl::flat_hash_map<const char*, int64_t> copies_;
};

}  // namespace graphmatch::tflite
