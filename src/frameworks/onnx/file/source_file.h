#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

  /// By storage: each tensor that is read gets its own, so this finds its message even after an edit has moved it.
  absl::flat_hash_map<const Storage*, SourceTensor> tensors;

  /// The domain, type and overload of each operator. Its name cannot be split into them, since each may hold dots.
  StringMap<OperatorId> operators;

  /// The ids of the initializers that had a use. If they lose all, they are left out.
  absl::flat_hash_set<uint32_t> usedWeights;

  /// A fault that leaves the meaning of the file open, so that it can be viewed but not edited. Empty if it has none.
  std::string ambiguity;

  /// An initializer or a function that is defined twice, of which the last counts. Empty if there is none.
  std::string redefinition;

  bool statesIrVersion() const { return irVersion > 0; }

  /// Whether it is known to be older than the IR version `version`.
  bool predates(int64_t version) const { return statesIrVersion() && irVersion < version; }
};

}  // namespace graphmatch::onnx
