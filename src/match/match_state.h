#pragma once

#include <algorithm>
#include <vector>

#include "ir/ordered_nodes.h"
#include "match/argument_pairing.h"
#include "pattern/rule_data.h"

namespace graphmatch {

/// What the variables and calls of a pattern stand for at one place in a graph.
struct Match {
  const RuleData* rule = nullptr;
  std::vector<Term> slots;                         ///< By variable; None where nothing is bound.
  std::vector<bool> bound;                         ///< By variable.
  std::vector<Node*> calls;                        ///< By call; null in an alternative that was not taken.
  std::vector<std::vector<PairedArgument>> rests;  ///< By call: the arguments that its `...` took.

  std::vector<Node*> nodes;  ///< In topological order. Set once the structure fits.

  // Set once the rule's conditions hold.
  std::vector<Value*> outputs;  ///< The pattern's.
  std::vector<Value*> escapes;  ///< The other results that are used outside.

  /// Whether `node` is among `nodes`.
  bool contains(const Node* node) const { return isAmongOrdered(node, nodes); }

  /// The call that matched `node`, which must be among `nodes`.
  const Pattern::Call& callOf(const Node* node) const {
    return rule->pattern.calls[std::find(calls.begin(), calls.end(), node) - calls.begin()];
  }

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
