#pragma once

#include <vector>

#include "match/call_layout.h"
#include "pattern/rule_data.h"

namespace graphmatch {

/// The registers of the matcher. Once every step has succeeded, they describe a match.
struct Match {
  const RuleData* rule = nullptr;
  std::vector<Term> slots;               ///< By variable; None where nothing is bound.
  std::vector<bool> bound;               ///< By variable.
  std::vector<Node*> calls;              ///< By call; null in an alternative that was not taken.
  std::vector<std::vector<Slot>> rests;  ///< By call: the arguments that its `...` took.

  // Set when the match is complete.
  std::vector<Node*> nodes;     ///< In topological order.
  std::vector<Value*> outputs;  ///< The pattern's.
  std::vector<Value*> escapes;  ///< The other results that are used outside.

  /// The first bound call whose `rest` or `label` is `variable`, or kNone.
  int callWith(int variable) const {
    for (int call = 0; call < std::ssize(calls); ++call) {
      const Pattern::Call& spec = rule->pattern.calls[call];
      if (calls[call] && (spec.rest == variable || spec.label == variable)) return call;
    }
    return Pattern::kNone;
  }
};

}  // namespace graphmatch
