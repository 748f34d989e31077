#include "frameworks/tensorflow/write/frozen.h"

#include "analysis/called_functions.h"
#include "analysis/operators.h"
#include "base/failure.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/variable_uses.h"
#include "frameworks/tensorflow/dialect/variables.h"
#include "frameworks/tensorflow/file/source_file.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

/// Keeps the results, and with `withInit` the init op.
void keepWhatServes(Graph& graph, bool withInit) {
  std::vector<Argument> outputs(graph.returnNode()->arguments().begin(), graph.returnNode()->arguments().end());
  std::erase_if(outputs, [&](const Argument& output) {
    return output.passing == Passing::After && !(withInit && output.name == kInit);
  });
  if (outputs.empty()) fail("no signature tells the outputs of this SavedModel; name them with gm extract");
  graph.setArguments(graph.returnNode(), outputs);
  const absl::flat_hash_set<const Node*> needed = nodesInService(graph);
  for (Node* node = graph.lastNode(); node;) {
    Node* previous = node->previous();
    if (!needed.contains(node)) graph.erase(node);
    node = previous;
  }
  for (const Value* input : graph.inputs()) {
    if (input->useCount() == 0) graph.erase(input->producer());
  }
}

void dropUncalledFunctions(Model& model) {
  Operators operators(model);
  const absl::flat_hash_set<const Graph*> called = functionsCalledFrom(model.graph(), operators);
  for (const Graph* function : std::vector(model.functions())) {
    if (!called.contains(function)) model.eraseFunction(*function);
  }
}

/// A table is empty until the init op has run, and a variable that is no weight has no content.
void checkNeedsNoLoading(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    const std::string_view op = node->op();
    const bool isTable =
        op.starts_with("HashTable") || op.starts_with("MutableHashTable") || op.starts_with("MutableDenseHashTable");
    if (isTable || op == "VarHandleOp" || op == "Variable" || op == "VariableV2")
      fail("a GraphDef cannot hold the content of ", quote(node->label()), "; write a SavedModel, which is a folder");
  }
}

}  // namespace

std::unique_ptr<Model> frozenCopyOf(const Model& model) {
  std::unique_ptr<Model> copy = model.clone();
  Graph& graph = copy->graph();
  // What the init op writes does not have its value from the checkpoint.
  keepWhatServes(graph, true);
  dropUncalledFunctions(*copy);
  Freezing freezing = freezeVariables(*copy, /*withSavedFunctions=*/false);
  keepWhatServes(graph, false);
  dropUncalledFunctions(*copy);
  std::erase_if(freezing.needed, [](const Value* variable) { return !variable->producer()->attached(); });
  if (!freezing.needed.empty()) {
    fail("a GraphDef cannot hold the variable ", quote(freezing.needed[0]->name()),
         ", which is not known to stay as it is; write a SavedModel, which is a folder, or extract a part without it");
  }
  checkNeedsNoLoading(graph);
  return copy;
}

}  // namespace graphmatch::tensorflow
