#pragma once

#include <string_view>
#include <vector>

#include "analysis/graph_facts.h"
#include "pattern/pattern.h"
#include "pattern/scratch.h"

namespace graphmatch {

/// One argument of a node, with the part of a pattern's call that speaks of it.
struct PairedArgument {
  Term term;                             ///< The default or None if the node does not give it.
  int part = Pattern::kNone;             ///< kNone if the call does not mention it.
  const Parameter* parameter = nullptr;  ///< Null without a signature.
  const Argument* given = nullptr;
  std::string_view name;

  /// Whether leaving it out would say the same.
  bool isDefault() const {
    if (!given) return true;
    return parameter ? graphmatch::isDefault(*parameter, term) : term.isNone();
  }
};

/// Pairs the arguments of `node` with those of `call`, as the pattern's mode says. The pairs are in the order of the
/// operator's parameters; what the call mentions and the node lacks comes last, as None.
void pairArguments(const Pattern& pattern, const Pattern::Call& call, const Node& node, GraphFacts& facts,
                   Scratch& scratch, std::vector<PairedArgument>& pairs);

/// Whether a bare pattern may leave `term` unmentioned: it holds only literals, weights, constants and sizes.
bool isIgnorable(const Term& term, GraphFacts& facts);

}  // namespace graphmatch
