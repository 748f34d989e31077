#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"

namespace graphmatch::aten {

/// Tells which recorded strides a run need not have. An export runs no kernel: it records a prediction, which for
/// `roll` of a channels-last tensor, say, is wrong, and for attention depends on the device and the release. So a
/// record is trusted only where a call is row-major throughout, or a type rule determines it too. The doubt spreads to
/// everything that takes its layout from there. All questions about one model take O(N) together.
class StrideDoubts {
 public:
  /// Whether the strides of `value` are in doubt. Unknown ones are.
  bool inDoubt(const Value& value, Operators& operators);

 private:
  bool kernelChoosesStrides(const Node& node, Operators& operators);
  bool isPlain(const Type& type, const Model& model);

  absl::flat_hash_map<const Value*, bool> answers_;
  absl::flat_hash_map<const Type*, bool> plainTypes_;
};

}  // namespace graphmatch::aten
