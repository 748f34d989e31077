#pragma once

#include "match/conditions.h"
#include "match/matcher.h"
#include "match/miss.h"

// Puts into words why something did not match. None of it runs unless someone asked for an explanation.
namespace graphmatch {

Miss describeDeadEnd(const DeadEnd& end, GraphFacts& facts);

/// `match` must still be as it was judged.
Miss describeObjection(const Objection& objection, const Match& match, const Node& root, GraphFacts& facts);

/// `node` is not an operator that `call` accepts.
Miss operatorMiss(const Pattern::Call& call, const Node& node);

/// What to say about a rule that did not come close anywhere: that it is for another dialect, or that the model has
/// none of some operator, with the nearest name that it has.
Miss explainAbsence(const RuleData& rule, const Model& model);

}  // namespace graphmatch
