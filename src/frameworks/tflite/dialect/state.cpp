#include "frameworks/tflite/dialect/state.h"

#include <algorithm>
#include <map>

#include "base/string_map.h"
#include "frameworks/tflite/dialect/semantics.h"

namespace graphmatch::tflite {
namespace {

/// The names of the functions that CALL_ONCE runs from any of `graphs`.
ViewSet initialisersOf(const std::vector<Graph*>& graphs) {
  ViewSet names;
  for (const Graph* graph : graphs) {
    for (const Node* node : graph->nodes()) {
      if (const Term* name = node->argument(kInitSubgraph)) names.insert(name->text());
    }
  }
  return names;
}

struct Variable {
  std::vector<Node*> handles;
  std::vector<Node*> reads;
  std::vector<Node*> assignments;
  bool escapes = false;  ///< A handle goes where it is not followed.
};

/// By their container and their name.
using Variables = std::map<std::pair<std::string_view, std::string_view>, Variable>;

void addHandle(Node& handle, Variables& variables) {
  const auto textOf = [&](std::string_view name) { return handle.argument(name) ? handle.argument(name)->text() : ""; };
  Variable& variable = variables[{textOf("container"), textOf("shared_name")}];
  variable.handles.push_back(&handle);
  for (const Use* use : handle.result()->uses()) {
    Node* user = use->user();
    if (user->op() == "READ_VARIABLE" && user->results().size() == 1) {
      variable.reads.push_back(user);
    } else if (user->op() == "ASSIGN_VARIABLE" && user->operands().size() == 2 && user->results().empty()) {
      variable.assignments.push_back(user);
    } else {
      variable.escapes = true;
    }
  }
}

/// What `variable` holds at every read; or null.
const Value* fixedContentOf(const Variable& variable, const ViewSet& initialisers) {
  if (variable.escapes || variable.assignments.size() != 1) return nullptr;
  const Graph& home = variable.assignments[0]->graph();
  const Value* content = variable.assignments[0]->operands()[1];
  if (home.owner() || !initialisers.contains(home.name()) || !content->constant()) return nullptr;
  const auto mayBeReplaced = [&](const Node* read) {
    const Type& type = read->result()->type();
    const std::span<Value* const> outputs = read->graph().outputs();
    return &read->graph() != &home && type.dtype == content->type().dtype && type.isQuantisedLike(content->type()) &&
           std::find(outputs.begin(), outputs.end(), read->result()) == outputs.end();
  };
  return std::all_of(variable.reads.begin(), variable.reads.end(), mayBeReplaced) ? content : nullptr;
}

void freeze(const Variable& variable, const Value& content) {
  for (Node* read : variable.reads) {
    Graph& graph = read->graph();
    const std::string_view name = read->result()->name();
    Value* weight = graph.addInput({name, &content.type()}, Role::Parameter, {name, content.constant(), true});
    graph.replaceAllUses(read->result(), weight);
  }
  for (const std::vector<Node*>* nodes : {&variable.reads, &variable.assignments, &variable.handles}) {
    for (Node* node : *nodes) node->graph().erase(node);
  }
}

void dropIdleInitialisers(Model& model, const ViewSet& initialisers) {
  for (const Graph* function : std::vector(model.functions())) {
    if (function->size() > 0 || !initialisers.contains(function->name())) continue;
    for (Graph* graph : model.graphs()) {
      for (Node* node : graph->nodes()) {
        const Term* name = node->argument(kInitSubgraph);
        if (name && name->text() == function->name() && node->results().empty()) graph->erase(node);
      }
    }
    model.eraseFunction(*function);
  }
}

}  // namespace

size_t freezeVariables(Model& model) {
  Variables variables;
  for (const Graph* graph : model.graphs()) {
    for (Node* node : graph->nodes()) {
      if (node->op() == "VAR_HANDLE" && node->results().size() == 1) addHandle(*node, variables);
    }
  }
  const ViewSet initialisers = initialisersOf(model.graphs());
  size_t count = 0;
  for (const auto& [name, variable] : variables) {
    const Value* content = fixedContentOf(variable, initialisers);
    if (!content) continue;
    freeze(variable, *content);
    ++count;
  }
  if (count > 0) dropIdleInitialisers(model, initialisers);
  return count;
}

void dropOtherEntryPoints(Model& model) {
  const std::vector<Graph*> graphs = graphsWithin(model.graph());
  for (const Graph* graph : graphs) {
    for (const Node* node : graph->nodes()) {
      // It may call any subgraph by its number.
      if (node->argument(kUnknownOptions)) return;
    }
  }
  const ViewSet initialisers = initialisersOf(graphs);
  for (const Graph* function : std::vector(model.functions())) {
    if (!initialisers.contains(function->name())) model.eraseFunction(*function);
  }
}

}  // namespace graphmatch::tflite
