#pragma once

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
    std::vector<Fit>& row = rows_[call];
    if (opId >= row.size()) row.resize(model_.opIdLimit());
    if (row[opId] == Fit::Unresolved)
      row[opId] = resolve(pattern_.calls[call], model_.info().dialect, model_.opName(opId));
    return row[opId];
  }

  /// Whether a node with this operator could be the head of `sink`.
  bool heads(const Pattern::Sink& sink, uint32_t opId);

  /// Whether any call accepts the operator.
  bool anyAccepts(uint32_t opId);

 private:
  const Pattern& pattern_;
  const Model& model_;
  std::vector<std::vector<Fit>> rows_;
  std::vector<Fit> any_;
};

}  // namespace graphmatch
