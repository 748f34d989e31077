#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "analysis/operators.h"
#include "pattern/pattern.h"

namespace graphmatch {

/// Which operators of a model each call of a pattern accepts: names resolved once per `Node::opId`.
class OperatorTable {
 public:
  enum class Fit : uint8_t {
    Unresolved,
    No,
    Yes,
    InPlace,  ///< The operator is the in-place form of one that the call names.
  };

  OperatorTable(const Pattern& pattern, const Model& model)
      : pattern_(pattern), model_(model), rows_(pattern.calls.size()) {}

  static Fit resolve(const Pattern::Call& call, Dialect dialect, std::string_view op);

  Fit fit(int call, uint32_t opId) {
    const std::vector<Fit>& row = rows_[call];
    const bool isResolved = opId < row.size() && row[opId] != Fit::Unresolved;
    return isResolved ? row[opId] : resolveAndNote(call, opId);
  }

  /// Whether a node with this operator could be the head of `sink`.
  bool heads(const Pattern::Sink& sink, uint32_t opId) {
    return std::ranges::any_of(sink.calls, [&](int call) { return fit(call, opId) != Fit::No; });
  }

  /// Whether any call accepts the operator.
  bool anyAccepts(uint32_t opId);

 private:
  Fit resolveAndNote(int call, uint32_t opId);

  const Pattern& pattern_;
  const Model& model_;
  std::vector<std::vector<Fit>> rows_;
  std::vector<Fit> any_;
};

}  // namespace graphmatch
