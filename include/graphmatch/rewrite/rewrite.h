#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"
#include "graphmatch/match/match.h"
#include "graphmatch/pattern/rule.h"
#include "graphmatch/run/run.h"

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

  /// If set, each match and its replacement run on the same seeded inputs, with the real weights, before the rewrite is
  /// made. If their results differ, `applyRules` ends with an error of the code Aborted.
  std::optional<TrialOptions> verify;

  /// Whether a replacement's custom operator gets the matched nodes as its body, so that the model still runs. It must
  /// then be the replacement's only call, and get every value but constants that those nodes read.
  bool keepsBodies = false;

  /// What a back end has, from `parseSupported`. If there is any, a call that it has is not replaced by other calls,
  /// and no rewrite of several such calls brings in one that it lacks.
  std::vector<Rule> supported;
};

/// What came of verifying the rewrites that were made. Each is counted as verified or listed as unverified.
struct Verification {
  struct Unverified {
    std::string rule;
    std::string node;    ///< The label of the last node of the match.
    std::string reason;  ///< Why it could not be evaluated. It may name the nodes of an earlier match that is alike.
  };

  size_t verified = 0;
  size_t trials = 0;  ///< Matches with the same operators, types and literals share one.
  std::vector<Unverified> unverified;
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
  Verification verification;         ///< Empty without `RewriteOptions::verify`.

  /// The first version, as `ModelInfo::opsets` counts it, of each operator that a replacement lacked.
  std::set<int64_t> wantedVersions;

  /// Takes in the report of a later phase on the same model. Counts of one name are added up.
  void append(const RewriteReport& later);
};

/// Applies `rules` to every graph of `model` until none applies. In each round each rule, in order, sweeps its roots
/// in topological order and rewrites at once. A rewrite that is unsafe, or needs an operator that the model's version
/// lacks, is refused and changes nothing. It fails if the rules never settle or the matcher runs out of steps; the
/// model is then valid, with the rewrites so far.
absl::StatusOr<RewriteReport> applyRules(Model& model, const std::vector<Rule>& rules,
                                         const RewriteOptions& options = {});

/// `Graph::rewrite`, with each replacement verified as by `RewriteOptions::verify`. A wrong one is not made, and ends
/// the sweep with an error of the code Aborted.
absl::StatusOr<Verification> rewriteVerified(Graph& graph, const Graph& pattern, const Graph::Generator& generator,
                                             const TrialOptions& options = {});

/// As `findMatches`, less the matches whose replacement `applyRules` would refuse. Those are near misses. It drafts
/// each replacement to find out, but changes no graph, so it does not see the matches that only a rewrite brings about.
absl::StatusOr<MatchResult> findRewrites(Model& model, const std::vector<Rule>& rules,
                                         const MatchOptions& options = {});

/// The call that a user means by `name`, which is its own or that of a result. An error suggests the nearest.
absl::StatusOr<Node*> findNode(const Model& model, std::string_view name);

/// For each rule of the model's dialect: that it matches with `node` and would apply, or else why not. If some rules
/// have a place for the node's operator, the others are left out. Like `findRewrites`, it changes no graph.
absl::StatusOr<std::vector<NearMiss>> explainAt(Node& node, const std::vector<Rule>& rules,
                                                const RewriteOptions& options = {});

}  // namespace graphmatch
#pragma GCC visibility pop
