#pragma once

#include <vector>

#include <absl/container/inlined_vector.h>

#include "match/operator_table.h"

namespace graphmatch {

/// Rules out most roots without a search, by their operators and those of their operands' producers. It never rules
/// out a root at which the pattern fits.
class Lookahead {
 public:
  Lookahead(const Pattern& pattern, OperatorTable& table);

  bool mayFitAt(const Node& root);
  bool mayFitIn(const Model& model);

 private:
  /// Calls of the pattern, one of which must produce an operand.
  using Producers = absl::InlinedVector<int, 4>;

  /// A call in which the pattern may end.
  struct Head {
    int call;
    std::vector<Producers> needs;
  };

  static void addNeed(const Pattern& pattern, int part, Head& head);
  bool accepts(int call, uint32_t opId) { return table_.fit(call, opId) != OperatorTable::Fit::No; }
  bool isReadBy(const Producers& producers, const Node& node);
  bool occursIn(int call, const Model& model);

  OperatorTable& table_;
  std::vector<Head> heads_;
};

}  // namespace graphmatch
