#include "graphmatch/passes/pipeline.h"

#include <algorithm>
#include <cstdint>

#include "base/status.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

class Pipeline final : public Pass {
 public:
  Pipeline(std::string name, std::vector<std::shared_ptr<Pass>> passes, PipelineOptions options)
      : Pass(std::move(name)), passes_(std::move(passes)), options_(std::move(options)) {}

  absl::StatusOr<bool> run(Model& model) override {
    if (std::find(passes_.begin(), passes_.end(), nullptr) != passes_.end())
      return invalid("the pipeline ", quote(name()), " has a null pass");
    return options_.toFixedPoint ? runToFixedPoint(model) : runOnce(model);
  }

 private:
  /// For each pass, the last round in which it changed the model; 0 for none.
  using LastChanges = std::vector<int64_t>;

  absl::StatusOr<bool> runPass(Pass& pass, Model& model) const {
    absl::StatusOr<bool> changed = pass.run(model);
    if (changed.value_or(false) && options_.verify) {
      if (absl::Status fault = model.verify(); !fault.ok()) changed = std::move(fault);
    }
    if (!changed.ok()) return within(cat("pass ", quote(pass.name())), changed.status());
    if (options_.afterPass) options_.afterPass(pass, *changed);
    return changed;
  }

  absl::StatusOr<bool> runOnce(Model& model) const {
    bool anyChanged = false;
    for (const std::shared_ptr<Pass>& pass : passes_) {
      GM_ASSIGN_OR_RETURN(const bool changed, runPass(*pass, model));
      anyChanged |= changed;
    }
    return anyChanged;
  }

  absl::StatusOr<bool> runToFixedPoint(Model& model) const {
    if (passes_.empty()) return false;
    LastChanges lastChanges(passes_.size());
    size_t idleInARow = 0;
    size_t mostNodes = 0;
    bool anyChanged = false;
    for (int64_t round = 1;; ++round) {
      for (size_t i = 0; i < passes_.size(); ++i) {
        GM_ASSIGN_OR_RETURN(const bool changed, runPass(*passes_[i], model));
        if (changed) {
          anyChanged = true;
          lastChanges[i] = round;
          idleInARow = 0;
        } else {
          ++idleInARow;
          if (idleInARow == passes_.size()) return anyChanged;
        }
      }
      if (round > options_.maxRounds) return unsettled(lastChanges, round, cat("after ", counted(round - 1, "round")));
      const size_t nodes = model.nodeCount();
      if (round == 1) mostNodes = nodes * limits::kGrowthFactor + limits::kGrowthNodes;
      if (nodes > mostNodes) return unsettled(lastChanges, round, cat("as it grows past ", mostNodes, " nodes"));
    }
  }

  /// A change takes a round to reach an earlier pass, so the members of a cycle need not all act in its last round.
  /// Each does within as many rounds as there are passes. The first half of the rounds may still have been progress.
  absl::Status unsettled(const LastChanges& lastChanges, int64_t round, std::string_view when) const {
    const int64_t recentRounds = std::clamp<int64_t>(round / 2, 1, std::ssize(passes_));
    std::vector<std::string> names;
    for (size_t i = 0; i < passes_.size(); ++i) {
      if (lastChanges[i] > round - recentRounds) names.push_back(quote(passes_[i]->name()));
    }
    const std::string culprits = join(names, ", ");
    if (names.size() == 1)
      return overLimit("the passes do not settle: ", culprits, " is still changing the model ", when);
    return overLimit("the passes do not settle: ", culprits, " are still changing the model ", when,
                     "; they may be undoing each other");
  }

  std::vector<std::shared_ptr<Pass>> passes_;
  PipelineOptions options_;
};

}  // namespace

std::shared_ptr<Pass> pipeline(std::string name, std::vector<std::shared_ptr<Pass>> passes, PipelineOptions options) {
  return std::make_shared<Pipeline>(std::move(name), std::move(passes), std::move(options));
}

}  // namespace graphmatch
