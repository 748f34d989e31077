#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "match/matcher.h"
#include "match/miss.h"

namespace graphmatch {

/// Finds out why a rule does not match where it might, and logs that. It searches again with a matcher of its own, and
/// reports the dead end at which the search had got furthest.
///
/// That matcher takes its tests last, so that one wrong literal at the root does not hide that the other twenty nodes
/// fit. It also ignores `claimed`, so that a place which an earlier match took can be told from one that differs.
class Explainer {
 public:
  Explainer(const RuleData& rule, GraphFacts& facts, const NodeMarks& claimed, MissLog& log);

  /// `root` has the operator that the pattern ends in, but the pattern does not fit there.
  void explainRoot(Node& root);

  /// Looks for places that differ from the pattern in their last operator, and so have no root.
  void explainMissingRoots(const Graph& graph);

 private:
  /// How many calls were bound, and then how many other goals were met.
  using Progress = std::pair<size_t, size_t>;

  bool search();
  void keepIfFurthest(const DeadEnd& end);
  bool fitsUpTo(Value& value, int part);

  const RuleData& rule_;
  GraphFacts& facts_;
  const NodeMarks& claimed_;
  MissLog& log_;
  Matcher matcher_;
  std::optional<Miss> furthest_;
  Progress furthestProgress_;
};

}  // namespace graphmatch
