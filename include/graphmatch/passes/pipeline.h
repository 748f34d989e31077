#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "graphmatch/passes/pass.h"

#pragma GCC visibility push(default)
namespace graphmatch {

struct PipelineOptions {
  /// Whether to run the passes in rounds, until each has run on the final model and changed nothing.
  bool toFixedPoint = false;

  /// Needing more rounds than this is an error, which names the passes that were still making changes.
  int maxRounds = 100;

  /// Whether to call `Model::verify` after each pass that made a change, so that a broken graph is blamed on its cause.
  bool verify = true;

  /// Called after each pass that succeeds. It must not edit the model.
  std::function<void(const Pass& pass, bool changed)> afterPass;
};

/// A pass that runs `passes` in order. The first error ends it, with the name of the pass in front; the changes so far
/// stay. Rounds after the first may grow the model only as far as rules may: see `limits::kGrowthFactor`.
std::shared_ptr<Pass> pipeline(std::string name, std::vector<std::shared_ptr<Pass>> passes,
                               PipelineOptions options = {});

}  // namespace graphmatch
#pragma GCC visibility pop
