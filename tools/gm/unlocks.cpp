#include "unlocks.h"

#include <algorithm>
#include <functional>

#include "console.h"

namespace gm {
namespace {

using graphmatch::Model;

bool hasOpenWeights(const Model& model) {
  const std::vector<graphmatch::Value*> inputs = model.graph().inputs();
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const graphmatch::Value* input) { return input->isWeight() && !input->constant(); });
}

}  // namespace

std::string Unlock::toString() const {
  if (rewrites > 0) return std::to_string(rewrites) + " more would fuse with " + flag;
  return std::to_string(operators) + " more would go with " + flag;
}

std::vector<Unlock> findUnlocks(const Model& model, const graphmatch::RewriteReport& report, const LoadedRules& loaded,
                                const Rewriter& rewriter, const graphmatch::RewriteOptions& settings) {
  const auto gainOf = [&](std::string flag, const std::function<bool(Model&)>& useFlag) {
    Unlock unlock{std::move(flag)};
    const Capture silence;  // A second try would only repeat the warnings.
    const std::unique_ptr<Model> copy = model.clone();
    if (!useFlag(*copy)) return unlock;
    const auto further = rewriter.applyPhases(*copy, loaded,
                                              {.maxRounds = settings.maxRounds,
                                               .op = settings.op,
                                               .keepsBodies = settings.keepsBodies,
                                               .supported = settings.supported});
    if (!further.ok()) return unlock;
    for (const graphmatch::RewriteReport::RuleCounts& rule : further->rules) {
      if (loaded.all.contains(rule.name)) unlock.rewrites += rule.applied;
    }
    if (rewriter.shrinks()) unlock.operators = report.nodesAfter - std::min(report.nodesAfter, further->nodesAfter);
    return unlock;
  };
  std::vector<Unlock> unlocks;
  // A second run of phases would count what one undoes of another.
  if (loaded.phases.size() > 1) return unlocks;
  for (const int64_t opset : report.wantedVersions) {
    const auto raise = [&](Model& copy) { return graphmatch::raiseOpset(copy, opset).ok(); };
    Unlock unlock = gainOf("--opset " + std::to_string(opset), raise);
    if (unlock.rewrites > (unlocks.empty() ? 0 : unlocks.back().rewrites)) unlocks.push_back(std::move(unlock));
  }
  if (hasOpenWeights(model)) {
    Unlock unlock = gainOf("--freeze", [](Model& copy) { return graphmatch::freezeWeights(copy) > 0; });
    if (unlock.rewrites > 0 || unlock.operators > 0) unlocks.push_back(std::move(unlock));
  }
  return unlocks;
}

}  // namespace gm
