#include "console.h"
#include "rewriter.h"

namespace gm {
namespace {

class Rewrite final : public Rewriter {
 public:
  absl::StatusOr<graphmatch::RewriteReport> apply(graphmatch::Model& model, const std::vector<graphmatch::Rule>& rules,
                                                  const graphmatch::RewriteOptions& settings) const override {
    return graphmatch::applyRules(model, rules, settings);
  }

  void summarise(const graphmatch::Model& /*model*/, const graphmatch::RewriteReport& report) const override {
    note("nodes: " + std::to_string(report.nodesBefore) + " -> " + std::to_string(report.nodesAfter));
  }
};

}  // namespace

Exit run(const RewriteOptions& options) {
  const LoadedRules loaded = loadAll(options);
  Rewrite rewrite;
  return runRewriter(options, loaded, rewrite);
}

}  // namespace gm
