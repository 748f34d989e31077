#include "graphmatch/passes/pass.h"

#include <algorithm>

#include "base/status.h"
#include "rewrite/generator.h"

namespace graphmatch {
namespace {

class FunctionPass final : public Pass {
 public:
  using Function = std::function<absl::StatusOr<bool>(Model&)>;

  FunctionPass(std::string name, Function function) : Pass(std::move(name)), function_(std::move(function)) {}

  absl::StatusOr<bool> run(Model& model) override {
    if (!function_) return invalid("cannot run a pass without a function");
    return function_(model);
  }

 private:
  Function function_;
};

bool anyApplied(const RewriteReport& report) {
  const auto wasApplied = [](const RewriteReport::RuleCounts& counts) { return counts.applied > 0; };
  return std::any_of(report.rules.begin(), report.rules.end(), wasApplied);
}

}  // namespace

std::shared_ptr<Pass> functionPass(std::string name, std::function<absl::StatusOr<bool>(Model&)> run) {
  return std::make_shared<FunctionPass>(std::move(name), std::move(run));
}

std::shared_ptr<Pass> rulePass(std::string name, std::vector<Rule> rules, RewriteOptions options,
                               std::function<void(const RewriteReport&)> onReport) {
  auto run = [rules = std::move(rules), options = std::move(options),
              onReport = std::move(onReport)](Model& model) -> absl::StatusOr<bool> {
    GM_ASSIGN_OR_RETURN(const RewriteReport report, applyRules(model, rules, options));
    if (onReport) onReport(report);
    return anyApplied(report);
  };
  return functionPass(std::move(name), std::move(run));
}

std::shared_ptr<Pass> generatorPass(std::string name, std::shared_ptr<const Graph> pattern,
                                    Graph::Generator generator) {
  auto run = [pattern = std::move(pattern), generator = std::move(generator)](Model& model) -> absl::StatusOr<bool> {
    std::vector<Graph*> outermost = model.functions();
    outermost.push_back(&model.graph());
    bool changed = false;
    for (Graph* graph : outermost) {
      GM_ASSIGN_OR_RETURN(const size_t rewrites, rewriteWithGenerator(*graph, pattern.get(), generator));
      changed |= rewrites > 0;
    }
    return changed;
  };
  return functionPass(std::move(name), std::move(run));
}

}  // namespace graphmatch
