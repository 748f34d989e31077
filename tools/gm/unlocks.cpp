#include "unlocks.h"

#include <algorithm>
#include <functional>

#include "graphmatch/base/logger.h"

namespace gm {
namespace {

using graphmatch::Logger;
using graphmatch::Model;

/// Holds back warnings, which a second try would only repeat.
class Silence {
 public:
  Silence() = default;
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { Logger::instance().setSink(std::move(sink_)); }

 private:
  Logger::Sink sink_ = Logger::instance().setSink([](graphmatch::LogLevel, std::string_view) {});
};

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
                                const Edit& edit, const graphmatch::RewriteOptions& settings) {
  std::vector<Unlock> unlocks;
  const auto attempt = [&](const std::string& flag, const std::function<bool(Model&)>& useFlag) {
    const Silence silence;
    const std::unique_ptr<Model> copy = model.clone();
    if (!useFlag(*copy)) return;
    const auto further = edit.apply(*copy, {.maxRounds = settings.maxRounds, .op = settings.op});
    if (!further.ok()) return;
    Unlock unlock{flag};
    for (const graphmatch::RewriteReport::RuleCounts& rule : further->rules) {
      if (loaded.all.contains(rule.name)) unlock.rewrites += rule.applied;
    }
    if (edit.shrinks()) unlock.operators = report.nodesAfter - std::min(report.nodesAfter, further->nodesAfter);
    if (unlock.rewrites > 0 || unlock.operators > 0) unlocks.push_back(unlock);
  };
  if (report.wantedVersion > 0) {
    attempt("--opset " + std::to_string(report.wantedVersion),
            [&](Model& copy) { return graphmatch::raiseOpset(copy, report.wantedVersion).ok(); });
  }
  if (hasOpenWeights(model)) attempt("--freeze", [](Model& copy) { return graphmatch::freezeWeights(copy) > 0; });
  return unlocks;
}

}  // namespace gm
