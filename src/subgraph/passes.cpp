// Merging and extracting as passes.
#include <utility>

#include "base/status.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch {
namespace {

/// All that an extraction changes: it drops or adds nodes, and sets the inputs and the outputs.
struct GraphSnapshot {
  explicit GraphSnapshot(const Graph& graph)
      : inputs(graph.inputs()), nodes(graph.nodes().begin(), graph.nodes().end()) {
    for (const Argument& output : graph.returnNode()->arguments())
      outputs.emplace_back(output.name, output.term.asValue());
  }

  bool operator==(const GraphSnapshot& other) const = default;

  std::vector<Value*> inputs;
  std::vector<Node*> nodes;
  std::vector<std::pair<std::string_view, Value*>> outputs;
};

}  // namespace

std::shared_ptr<Pass> mergePass(std::string name, RegionFinder find, std::string op, Layout layout) {
  auto run = [find = std::move(find), op = std::move(op), layout](Model& model) -> absl::StatusOr<bool> {
    if (!find) return invalid("cannot merge without a function that finds the regions");
    GM_ASSIGN_OR_RETURN(const std::vector<Region> regions, find(model));
    GM_ASSIGN_OR_RETURN(const std::vector<Node*> calls, mergeRegions(regions, op, layout));
    return !calls.empty();
  };
  return functionPass(std::move(name), std::move(run));
}

std::shared_ptr<Pass> extractPass(std::string name, Bounds bounds) {
  auto run = [bounds = std::move(bounds)](Model& model) -> absl::StatusOr<bool> {
    const GraphSnapshot before(model.graph());
    GM_RETURN_IF_ERROR(extractRegion(model, bounds).status());
    return GraphSnapshot(model.graph()) != before;
  };
  return functionPass(std::move(name), std::move(run));
}

}  // namespace graphmatch
