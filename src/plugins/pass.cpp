#include <algorithm>

#include "base/status.h"
#include "graphmatch/subgraph/plugin.h"

namespace graphmatch {

std::shared_ptr<Pass> pluginPass(std::string name, PluginRegistry registry, PluginOptions options) {
  auto run = [registry = std::move(registry), options](Model& model) -> absl::StatusOr<bool> {
    GM_ASSIGN_OR_RETURN(const std::vector<PluginReport> reports, registry.apply(model, options));
    const auto mergedAny = [](const PluginReport& report) { return !report.operators.empty(); };
    return std::any_of(reports.begin(), reports.end(), mergedAny);
  };
  return functionPass(std::move(name), std::move(run));
}

}  // namespace graphmatch
