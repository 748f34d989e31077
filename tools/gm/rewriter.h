#pragma once

#include <string>
#include <vector>

#include "commands.h"
#include "loaded_rules.h"

namespace gm {

/// What sets `gm rewrite` and `gm simplify` apart. All before and after that is the same for both.
class Rewriter {
 public:
  virtual ~Rewriter() = default;

  /// Comes before `--freeze` and `--opset`, and only once.
  virtual absl::Status prepare(graphmatch::Model& /*model*/) { return absl::OkStatus(); }

  /// Runs the rules of one phase.
  virtual absl::StatusOr<graphmatch::RewriteReport> apply(graphmatch::Model& model,
                                                          const std::vector<graphmatch::Rule>& rules,
                                                          const graphmatch::RewriteOptions& settings) const = 0;

  /// Runs all phases in turn.
  absl::StatusOr<graphmatch::RewriteReport> applyPhases(graphmatch::Model& model, const LoadedRules& loaded,
                                                        const graphmatch::RewriteOptions& settings) const;

  /// Writes what has become of `model`, after the counts of the rules.
  virtual void summarise(const graphmatch::Model& model, const graphmatch::RewriteReport& report) const = 0;

  /// Whether its aim is fewer operators, and not only that the rules apply.
  virtual bool shrinks() const { return false; }
};

/// The whole command: it reads the model, lets `rewriter` change it, reports and writes. Throws Failure.
Exit runRewriter(const RewriteOptions& options, const LoadedRules& loaded, Rewriter& rewriter);

}  // namespace gm
