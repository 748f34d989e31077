#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/bulk_ranges.h"
#include "base/string_map.h"
#include "frameworks/onnx/dialect/file_facts.h"
#include "frameworks/onnx/file/external_data.h"
#include "frameworks/onnx/file/messages.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// A tensor as it was read, and its message.
struct SourceTensor {
  Tensor tensor;
  std::string_view message;
  bool sparse = false;
};

/// What the reader leaves for the writer. Beyond this, a node's source is its Node message, a value's is its
/// ValueInfo, and a graph's is its Graph or Function message. The wire tag of an attribute is its AttributeKind, and
/// that of a graph output is its position in the file plus one.
struct SourceFile final : FileFacts {
  Bytes bytes;
  BulkRanges weights;
  std::string_view graph;  ///< The main Graph message.
  int64_t irVersion = 0;
  Opsets opsets;  ///< `ModelInfo::opsets` as it was read.
  ExternalData externalData;

  /// Each tensor has a storage of its own, by which it is known wherever edits take it.
  absl::flat_hash_map<const Storage*, SourceTensor> tensors;

  /// The parts of each operator's name, which its dots alone do not tell.
  StringMap<OperatorId> operators;

  /// The ids of the initializers that had a use. If they lose all, they are left out.
  absl::flat_hash_set<uint32_t> usedWeights;

  /// Why the meaning of the file is a guess, which will do for a view but not for an edit. Empty if it is none.
  std::string ambiguity;

  /// An initializer or a function that is defined twice, of which the last counts. Empty if there is none.
  std::string redefinition;

  bool statesIrVersion() const { return irVersion > 0; }

  /// Whether it is known to be older than the IR version `version`.
  bool predates(int64_t version) const { return statesIrVersion() && irVersion < version; }
};

}  // namespace graphmatch::onnx
