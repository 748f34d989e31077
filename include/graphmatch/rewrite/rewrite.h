#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"
#include "graphmatch/match/match.h"
#include "graphmatch/pattern/rule.h"

#pragma GCC visibility push(default)
namespace graphmatch {

struct RewriteOptions {
  /// The rules sweep a graph in rounds, until one changes nothing. Needing more rounds than this is an error.
  int maxRounds = 100;

  /// As in `MatchOptions`.
  uint64_t maxSteps = limits::kMatchSteps;

  /// Whether to fill `RewriteReport::nearMisses`.
  bool explain = false;

  /// The operator into which a bare pattern merges each match. By default it is `Rule::operatorName`.
  std::string op;

  /// Called after each rewrite with the nodes that went, which stay readable, and those that came. Placeholders of
  /// weights are among them. It must not edit the model.
  std::function<void(std::span<const Node* const> removed, std::span<const Node* const> added)> onRewrite;
};

struct RewriteReport {
  struct RuleCounts {
    std::string name;
    size_t applied = 0;
    size_t refused = 0;  ///< Places where it still matches, but a guard fails or the rewrite would be unsafe.
  };

  std::vector<RuleCounts> rules;  ///< One for each name, in the order given.
  size_t nodesBefore = 0;         ///< As `Model::nodeCount`.
  size_t nodesAfter = 0;
  std::vector<NearMiss> nearMisses;  ///< What is left undone: by rule, then furthest first.
};

/// Applies `rules` to every graph of `model` until none applies. In each round each rule, in order, sweeps its roots
/// in topological order and rewrites at once. A rewrite that is unsafe, or needs an operator that the model's version
/// lacks, is refused and changes nothing. It fails if the rules never settle or the matcher runs out of steps; the
/// model is then valid, with the rewrites so far.
absl::StatusOr<RewriteReport> applyRules(Model& model, const std::vector<Rule>& rules,
                                         const RewriteOptions& options = {});

/// As `findMatches`, less the matches whose replacement `applyRules` would refuse. Those are near misses. It drafts
/// each replacement to find out, but changes no graph, so it does not see the matches that only a rewrite brings about.
absl::StatusOr<MatchResult> findRewrites(Model& model, const std::vector<Rule>& rules,
                                         const MatchOptions& options = {});

}  // namespace graphmatch
#pragma GCC visibility pop
