#include "analysis/nesting.h"

#include <algorithm>
#include <optional>

#include "analysis/graph_facts.h"

namespace graphmatch {
namespace {

struct SharedOperands : SharedOperandsPlace {
  std::vector<Term> terms;
};

std::optional<SharedOperandsPlace> findSharedOperands(const Node& node) {
  if (node.body() || node.arguments().empty()) return std::nullopt;
  return semanticsOf(node.graph()).sharedOperandsOf(node);
}

std::optional<SharedOperands> sharedOperandsOf(const Node& node) {
  const std::optional<SharedOperandsPlace> place = findSharedOperands(node);
  if (!place) return std::nullopt;
  std::optional<SharedOperands> shared = SharedOperands{*place};
  for (const Argument& argument : node.arguments().subspan(shared->firstArgument)) {
    const std::span<const Term> terms = shared->inList ? argument.term.items() : std::span(&argument.term, 1);
    shared->terms.insert(shared->terms.end(), terms.begin(), terms.end());
  }
  for (const Graph* graph : node.subgraphs()) {
    const std::vector<Value*> inputs = graph->inputs();
    const auto passed =
        std::count_if(inputs.begin(), inputs.end(), [](const Value* input) { return !input->isWeight(); });
    if (passed < std::ssize(shared->terms)) return std::nullopt;
  }
  return shared;
}

/// The inputs of `graph` that stand for the `count` shared operands.
std::vector<Value*> sharedInputs(const Graph& graph, size_t count) {
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, std::mem_fn(&Value::isWeight));
  inputs.erase(inputs.begin(), inputs.end() - static_cast<ptrdiff_t>(count));
  return inputs;
}

void setSharedOperands(Node& node, const SharedOperands& shared) {
  std::vector<Argument> arguments(node.arguments().begin(), node.arguments().end());
  if (shared.inList) {
    arguments.back().term = Term::list(shared.terms);
  } else {
    arguments.resize(shared.firstArgument);
    for (const Term& term : shared.terms) arguments.push_back({{}, shared.passing, term});
  }
  node.graph().setArguments(&node, arguments);
}

/// Removes the unread operands from `shared` and from the nested graphs, and returns them.
std::vector<Value*> dropUnread(const Node& owner, SharedOperands& shared) {
  std::vector<std::vector<Value*>> inputs;
  for (const Graph* graph : owner.subgraphs()) inputs.push_back(sharedInputs(*graph, shared.terms.size()));
  // Where a graph is traced with its operands, one that it does not read may still lend it a size.
  const bool dropsAny = shared.passing == Passing::Captured;
  std::vector<Term> kept;
  std::vector<Value*> dropped;
  for (size_t i = 0; i < shared.terms.size(); ++i) {
    const auto unread = [&](const std::vector<Value*>& of) {
      return of[i]->useCount() == 0 && (dropsAny || of[i]->constant());
    };
    if (!std::all_of(inputs.begin(), inputs.end(), unread) || !shared.terms[i].asValue()) {
      kept.push_back(shared.terms[i]);
      continue;
    }
    for (const std::vector<Value*>& of : inputs) of[i]->producer()->graph().erase(of[i]->producer());
    dropped.push_back(shared.terms[i].asValue());
  }
  shared.terms = std::move(kept);
  return dropped;
}

/// Turns `weight`, an input of one graph of `owner`, into a weight of the enclosing graph, and returns that.
Value* hoist(Value* weight, const Node& owner) {
  const ValueSpec spec{weight->name(), &weight->type()};
  Graph& home = weight->producer()->graph();
  for (Graph* graph : owner.subgraphs()) {
    Value* input = graph->addInput(spec, Role::Input, weight->stored());
    if (graph == &home) home.replaceAllUses(weight, input);
  }
  home.erase(weight->producer());
  return owner.graph().addInput(spec, weight->role(), weight->stored());
}

/// Hoists the weights of all graphs of `owner`, and adds them to `shared`.
void hoistWeights(const Node& owner, SharedOperands& shared) {
  for (const Graph* graph : owner.subgraphs()) {
    for (Value* input : graph->inputs()) {
      if (input->isWeight()) shared.terms.push_back(Term::value(hoist(input, owner)));
    }
  }
}

}  // namespace

const Graph& outermostAround(const Graph& graph) {
  const Graph* outermost = &graph;
  while (outermost->owner()) outermost = &outermost->owner()->graph();
  return *outermost;
}

void propagateConstants(Model& model) {
  Operators operators(model);
  for (const Graph* graph : model.graphs(false)) {
    GraphFacts facts(*graph, operators);
    for (const Node* node : graph->nodes()) {
      const std::optional<SharedOperands> shared = node->hasSubgraphs() ? sharedOperandsOf(*node) : std::nullopt;
      if (!shared) continue;
      for (Graph* nested : node->subgraphs()) {
        const std::vector<Value*> inputs = sharedInputs(*nested, shared->terms.size());
        for (size_t i = 0; i < inputs.size(); ++i) {
          const Value* outer = shared->terms[i].asValue();
          const Tensor* tensor = outer ? facts.constant(outer) : nullptr;
          if (tensor) nested->setStored(inputs[i], {outer->stored().key, tensor, true});
        }
      }
    }
  }
}

std::optional<std::vector<Term>> sharedTermsOf(const Node& owner) {
  std::optional<SharedOperands> shared = sharedOperandsOf(owner);
  return shared ? std::optional(std::move(shared->terms)) : std::nullopt;
}

bool canHoldNewWeights(const Graph& graph) {
  if (semanticsOf(graph).traits().hasNestedWeights) return true;
  for (const Node* owner = graph.owner(); owner; owner = owner->graph().owner()) {
    if (!findSharedOperands(*owner)) return false;
  }
  return true;
}

void settleSharedOperands(Node& owner) {
  std::optional<SharedOperands> shared = sharedOperandsOf(owner);
  if (!shared) return;
  const std::vector<Value*> dropped = dropUnread(owner, *shared);
  const size_t keptCount = shared->terms.size();
  if (!semanticsOf(owner.graph()).traits().hasNestedWeights) hoistWeights(owner, *shared);
  if (!dropped.empty() || shared->terms.size() > keptCount) setSharedOperands(owner, *shared);
  for (const Value* value : dropped) {
    Node* producer = value->producer();
    const bool isConstant = value->constant() && (value->isWeight() || producer->isCall());
    if (isConstant && value->useCount() == 0 && producer->attached()) owner.graph().erase(producer);
  }
}

}  // namespace graphmatch
