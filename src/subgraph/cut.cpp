// Readies a model for an extraction: with the graph that holds the region as its main one, and with the stated types.
#include <algorithm>

#include "analysis/nesting.h"
#include "base/failure.h"
#include "ir/clone.h"
#include "ir/contents.h"
#include "ir/lookup.h"
#include "rewrite/stated_types.h"
#include "subgraph/extraction.h"

namespace graphmatch {
namespace {

Value* copyInput(const Value& input, Graph& main) {
  Model& model = main.model();
  if (input.isWeight())
    return main.addInput({input.name(), &input.type(), input.source()}, input.role(), input.stored());
  const Tensor* content = input.constant();
  if (!content) return main.addInput({input.name(), &input.type()});
  const std::string_view key = keyOrNameOf(input);
  WeightForm form = orFail(semanticsOf(main).weightOf(*content, key, model));
  form.type.quantisation = input.type().quantisation;
  return main.addInput({form.name, model.intern(form.type)}, form.role, {key, content, true});
}

/// Replaces all that the main graph has by a copy of `nested`.
void makeMainGraph(const Graph& nested) {
  Graph& main = nested.model().graph();
  const std::vector<Value*> oldInputs = main.inputs();
  const std::vector<Node*> oldCalls(main.nodes().begin(), main.nodes().end());
  Cloner cloner(main);
  for (const Value* input : nested.inputs()) cloner.map(input, copyInput(*input, main));
  for (const Node* node : nested.nodes()) main.insert(cloner.draft(*node));
  std::vector<Value*> outputs;
  for (const Value* output : nested.outputs()) outputs.push_back(cloner[output]);
  main.setOutputs(outputs);
  std::for_each(oldCalls.rbegin(), oldCalls.rend(), [&](Node* call) { main.erase(call); });
  for (const Value* input : oldInputs) main.erase(input->producer());
}

void checkIsNoFunction(const Graph& graph) {
  const Graph& outermost = outermostAround(graph);
  if (&outermost != &graph.model().graph())
    fail("the region is in ", quote(outermost.name()), "; ", semanticsOf(graph).howToReachFunction());
}

/// Throws Failure, and may then have changed the model.
Selection prepare(Model& model, const Cut& cut) {
  Selection selection = orFail(select(model, cut));
  checkIsNoFunction(*selection.bounds.graph);
  if (selection.bounds.graph != &model.graph()) {
    makeMainGraph(*selection.bounds.graph);
    selection = orFail(select(model, cut));
  }
  for (const auto& [name, type] : cut.types) orFail(addToType(*orFail(findValueIn(model.graph(), name)), type));
  return selection;
}

}  // namespace

absl::StatusOr<Region> extractCut(Model& model, const Cut& cut) {
  return guarded([&]() -> absl::StatusOr<Region> {
    const bool changesModelFirst = !cut.types.empty() || orFail(select(model, cut)).bounds.graph != &model.graph();
    if (changesModelFirst) {
      const std::unique_ptr<Model> copy = model.clone();
      Extraction trial(prepare(*copy, cut));
      GM_RETURN_IF_ERROR(planCut(trial));
    }
    Extraction extraction(prepare(model, cut));
    GM_RETURN_IF_ERROR(planCut(extraction));
    Region region = commitCut(extraction);
    inferOpenOutputs(model);
    return region;
  });
}

absl::StatusOr<Region> extractRegion(Model& model, const Bounds& bounds) {
  if (bounds.ends.empty()) return invalid("a region needs an end");
  return extractCut(model, {.bounds = bounds});
}

}  // namespace graphmatch
