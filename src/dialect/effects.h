#pragma once

#include <absl/container/inlined_vector.h>

#include "dialect/signature.h"
#include "graphmatch/ir/node.h"

namespace graphmatch {

/// What a call does besides computing its results.
struct Effects {
  using Values = absl::InlinedVector<Value*, 2>;

  Values aliased;               ///< Operands whose storage a result may share.
  Values written;               ///< Operands that it may write to.
  bool surelyAliases = false;   ///< Every result is a view of the one aliased operand, on every run.
  bool resultsOverlap = false;  ///< Its results may share storage with each other, even if with no operand.
  bool reshapes = false;        ///< A write changes a shape in place, as `unsqueeze_` does.
  bool random = false;          ///< It keeps its place among the other calls that are.
  bool stateful = false;        ///< It is `random` because it uses the state of the model.
  bool observable = false;      ///< It matters even if nothing uses it, as an assertion does.

  /// Whether it may be moved or dropped as far as dataflow allows.
  bool pure() const { return written.empty() && !random && !observable; }

  /// Takes in what another part of the same call does.
  void add(const Effects& more);
};

/// What the alias marks and the tags of `signature` say about its call `node`.
Effects declaredEffects(const Node& node, const Signature& signature);

/// Whether `node` passes a tensor for which `signature` has no parameter, and so says nothing of.
bool passesUndeclaredTensor(const Node& node, const Signature& signature);

/// The values in `term`, or among the operands of `node`, that may have storage: all but plain numbers.
Effects::Values tensorsIn(const Term& term);
Effects::Values tensorOperands(const Node& node);

}  // namespace graphmatch
