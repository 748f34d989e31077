#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/rewrite/rewrite.h"
#include "match/sweep.h"
#include "rewrite/history.h"
#include "rewrite/match_editor.h"
#include "rewrite/splice.h"
#include "rewrite/verifier.h"

namespace graphmatch {

/// Applies rules to a model. It may do so again after other edits, and still knows what each rule has made. The
/// arguments must outlive it.
class Driver {
 public:
  Driver(Model& model, const std::vector<Rule>& rules, const RewriteOptions& options);

  /// Checks the options, and notes how the rules match at the start.
  absl::Status begin();

  /// Rewrites until no rule applies.
  absl::Status settle();

  size_t changes() const { return changes_; }
  Operators& operators() { return operators_; }

  /// Adds the rewrites so far, and what the last `settle` left undone.
  void addTo(RewriteReport& report);

 private:
  struct RuleRun {
    const RuleData* rule;
    MissLog log;
    size_t applied = 0;
    std::vector<const Node*> refused;
    NodeMarks merged;  // A bare pattern leaves its own operators alone, or a chain would nest ever deeper.
    absl::flat_hash_set<const Node*> wrapped;  // Roots that the replacement reads, and so stay and would match again.
  };

  /// The last sweep of a rule over the graph at hand.
  struct LastSweep {
    MissLog log;
    size_t changesBefore = SIZE_MAX;
    std::vector<const Node*> refused;
  };

  absl::Status settle(Graph& graph);
  absl::Status sweep(RuleRun& run, const Graph& graph, GraphFacts& facts, LastSweep& last);
  absl::StatusOr<Sweep::Outcome> apply(RuleRun& run, const Match& match, GraphFacts& facts);

  Model& model_;
  const std::vector<Rule>& rules_;
  const RewriteOptions& options_;
  Operators operators_;
  MatchEditor editor_;
  size_t firstNewId_;
  std::vector<RuleRun> runs_;
  size_t changes_ = 0;
  size_t mostNodes_ = 0;  // Of the graph at hand.
  std::optional<History> history_;
  std::unique_ptr<Verifier> verifier_;
};

}  // namespace graphmatch
