#include "console.h"
#include "editing.h"

namespace gm {
namespace {

class Rewrite final : public Edit {
 public:
  explicit Rewrite(const LoadedRules& loaded) : loaded_(loaded) {}

  absl::StatusOr<graphmatch::RewriteReport> apply(graphmatch::Model& model,
                                                  const graphmatch::RewriteOptions& settings) const override {
    return graphmatch::applyRules(model, loaded_.rules, settings);
  }

  void summarise(const graphmatch::Model& /*model*/, const graphmatch::RewriteReport& report) const override {
    note("nodes: " + std::to_string(report.nodesBefore) + " -> " + std::to_string(report.nodesAfter));
  }

 private:
  const LoadedRules& loaded_;
};

}  // namespace

Exit run(const RewriteOptions& options) {
  const LoadedRules loaded = loadAll(options);
  Rewrite rewrite(loaded);
  return runEdit(options, loaded, rewrite);
}

}  // namespace gm
