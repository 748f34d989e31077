#include "ir/edit_checks.h"

#include <algorithm>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {
namespace {

bool isListed(const std::vector<Graph*>& graphs, const Graph* graph) {
  return std::find(graphs.begin(), graphs.end(), graph) != graphs.end();
}

absl::Status checkAttached(const Graph& graph, const Node& node, std::string_view name) {
  if (&node.graph().model() != &graph.model()) return invalid(quote(name), " belongs to another model");
  if (&node.graph() != &graph) return invalid(quote(name), " belongs to another graph");
  if (!node.attached()) return invalid(quote(name), " is erased or a draft");
  return absl::OkStatus();
}

absl::Status checkListForm(const Term& list) {
  const std::span<const Term> items = list.items();
  switch (list.listKind()) {
    case Term::ListKind::Plain: break;
    case Term::ListKind::Dict:
      if (items.size() % 2 != 0) return invalid("a dict has a key without a value");
      break;
    case Term::ListKind::Complex:
      if (items.size() != 2) return invalid("a complex number needs two parts");
      break;
    case Term::ListKind::Unknown:
      if (items.empty() || !items[0].is(Term::Kind::Opaque)) return invalid("an unknown list starts with an opaque");
      break;
  }
  return absl::OkStatus();
}

/// Checks the lists and the tensors in `term`, and leaves the rest to `checkLeaf`.
absl::Status checkTerm(const Term& term, absl::FunctionRef<absl::Status(const Term&)> checkLeaf, int depth = 0) {
  if (!term.is(Term::Kind::List)) {
    if (term.asTensor()) GM_RETURN_IF_ERROR(term.asTensor()->validate());
    return checkLeaf(term);
  }
  if (depth == limits::kTermNesting) return overLimit("lists are nested more than ", limits::kTermNesting, " deep");
  GM_RETURN_IF_ERROR(checkListForm(term));
  for (const Term& item : term.items()) GM_RETURN_IF_ERROR(checkTerm(item, checkLeaf, depth + 1));
  return absl::OkStatus();
}

absl::Status checkResultTree(const Term& tree, size_t resultCount) {
  if (tree.isNone()) return absl::OkStatus();
  const auto fault = [] { return invalid("a result tree is a list whose leaves are the results' indices, in order"); };
  if (!tree.is(Term::Kind::List)) return fault();
  size_t next = 0;
  GM_RETURN_IF_ERROR(checkTerm(tree, [&](const Term& leaf) {
    const Term expected = Term::integer(static_cast<int64_t>(next++));
    return leaf == expected ? absl::OkStatus() : fault();
  }));
  return next == resultCount ? absl::OkStatus() : fault();
}

absl::Status checkScope(const Scope* scope) {
  for (int depth = 0; scope; scope = scope->parent) {
    if (++depth > limits::kTermNesting)
      return overLimit("modules are nested more than ", limits::kTermNesting, " deep");
  }
  return absl::OkStatus();
}

absl::Status checkNoSource(std::string_view source) {
  return source.empty() ? absl::OkStatus() : invalid("only a reader can give a source");
}

/// The number of graphs around `graph`.
int graphsAround(const Graph& graph) {
  int count = 0;
  for (const Node* owner = graph.owner(); owner; owner = owner->graph().owner()) ++count;
  return count;
}

bool isWithin(const Graph& inner, const Graph& outer) {
  const Graph* graph = &inner;
  while (graph != &outer && graph->owner()) graph = &graph->owner()->graph();
  return graph == &outer;
}

/// That `nested` can become an argument of `call` in `graph`.
absl::Status checkNestable(const Graph& nested, const Graph& graph, const Node* call) {
  if (&nested.model() != &graph.model()) return invalid("the graph ", quote(nested.name()), " is another model's");
  if (isWithin(graph, nested)) return invalid("the graph ", quote(nested.name()), " would hold itself");
  GM_RETURN_IF_ERROR(checkSpare(nested, call));
  const int sinksBy = graphsAround(graph) + 1 - graphsAround(nested);
  for (const Graph* inner : graphsWithin(nested)) {
    if (graphsAround(*inner) + sinksBy > limits::kGraphNesting)
      return overLimit("graphs would be nested more than ", limits::kGraphNesting, " deep");
  }
  return absl::OkStatus();
}

size_t passedInputCount(const Graph& graph) {
  const std::vector<Value*> inputs = graph.inputs();
  return std::count_if(inputs.begin(), inputs.end(), [](const Value* input) { return !input->isWeight(); });
}

class ArgumentChecker {
 public:
  explicit ArgumentChecker(const CallSite& site)
      : site_(site), graph_(site.position->graph()), operandCount_(site.earlierOperands) {}

  absl::Status check(std::span<const Argument> arguments) {
    for (const Argument& argument : arguments) {
      GM_RETURN_IF_ERROR(checkPassing(argument));
      GM_RETURN_IF_ERROR(checkTerm(argument.term, [&](const Term& leaf) { return checkLeaf(leaf); }));
    }
    for (const Graph* nested : graphs_) {
      if (passedInputCount(*nested) < capturedCount_)
        return invalid("the graph ", quote(nested->name()), " lacks an input for each captured value");
    }
    return body_ ? checkBody() : absl::OkStatus();
  }

 private:
  absl::Status checkPassing(const Argument& argument) {
    if (argument.passing == Passing::After) {
      hasWaits_ = true;
      if (body_ || capturedCount_ > 0) return invalid("a wait cannot follow a body or a captured value");
      return argument.term.asValue() ? absl::OkStatus() : invalid("only a value can be waited for");
    }
    if (hasWaits_ && argument.passing != Passing::Body) return invalid("waits come last");
    if (argument.passing == Passing::Captured) {
      ++capturedCount_;
      return argument.term.asValue() ? absl::OkStatus() : invalid("only a value can be captured");
    }
    if (argument.passing == Passing::Body) {
      if (body_ || !argument.term.asGraph()) return invalid("the body of a call is one graph");
      body_ = argument.term.asGraph();
    } else if (capturedCount_ > 0) {
      return invalid("captured values come last");
    }
    return absl::OkStatus();
  }

  absl::Status checkLeaf(const Term& leaf) {
    if (const Value* value = leaf.asValue()) {
      ++operandCount_;
      GM_RETURN_IF_ERROR(checkPartOf(graph_, value));
      return checkDefinedBefore(*value, *site_.position);
    }
    Graph* nested = leaf.asGraph();
    if (!nested) return absl::OkStatus();
    if (site_.call == graph_.returnNode()) return invalid("a graph cannot be an output");
    if (isListed(graphs_, nested)) return invalid("the graph ", quote(nested->name()), " is passed twice");
    graphs_.push_back(nested);
    return checkNestable(*nested, graph_, site_.call);
  }

  absl::Status checkBody() const {
    const size_t inputs = body_->inputs().size();
    const size_t outputs = body_->outputs().size();
    if (takesOperands(*body_, operandCount_) && outputs == site_.resultCount) return absl::OkStatus();
    return invalid("the body has ", counted(inputs, "input"), " and ", counted(outputs, "output"), ", but the call ",
                   counted(operandCount_, "operand"), " and ", counted(site_.resultCount, "result"));
  }

  const CallSite& site_;
  const Graph& graph_;
  size_t operandCount_;
  size_t capturedCount_ = 0;
  bool hasWaits_ = false;
  std::vector<Graph*> graphs_;
  const Graph* body_ = nullptr;
};

}  // namespace

absl::Status checkPartOf(const Graph& graph, const Node* node) {
  return node ? checkAttached(graph, *node, node->label()) : invalid("the node is null");
}

absl::Status checkPartOf(const Graph& graph, const Value* value) {
  return value ? checkAttached(graph, *value->producer(), value->name()) : invalid("the value is null");
}

absl::Status checkPosition(const Graph& graph, Node::Kind kind, const Node* position) {
  if (!position || position == graph.returnNode()) return absl::OkStatus();
  GM_RETURN_IF_ERROR(checkPartOf(graph, position));
  if (position->kind() == kind) return absl::OkStatus();
  if (position->isCall()) return invalid("an input cannot go before the call ", quote(position->label()));
  return invalid("a call cannot go before the input ", quote(position->label()));
}

absl::Status checkDefinedBefore(const Value& value, const Node& reader) {
  if (precedes(value.producer(), &reader)) return absl::OkStatus();
  return invalid(quote(value.name()), " would be read before it is defined");
}

absl::Status checkNotHeld(const Graph& graph) {
  const Node* owner = graph.owner();
  if (!owner || !owner->attached() || !isListed(owner->subgraphs(), &graph)) return absl::OkStatus();
  return invalid(quote(owner->label()), " holds the graph, and relies on its inputs and outputs");
}

absl::Status checkSpare(const Graph& graph, const Node* user) {
  const Model& model = graph.model();
  if (&graph == &model.graph()) return invalid("the graph is the main one");
  if (isListed(model.functions(), &graph)) return invalid("the graph ", quote(graph.name()), " is a function");
  if (graph.owner() && graph.owner() != user)
    return invalid("the graph ", quote(graph.name()), " belongs to ", quote(graph.owner()->label()));
  return absl::OkStatus();
}

absl::Status checkType(const Type& type) {
  if (type.strides && (!type.shape || type.strides->size() != type.shape->size()))
    return invalid("a type's sizes and strides differ in rank");
  if (!type.shape) return absl::OkStatus();
  if (type.shape->size() > limits::kRank) return overLimit("a type has more than ", limits::kRank, " dimensions");
  for (const Dim& dim : *type.shape) {
    if (dim.isStatic() && dim.size() < 0) return invalid("a type has the negative size ", dim.size());
  }
  return absl::OkStatus();
}

absl::Status checkStored(const Stored& stored) {
  if (stored.tensor) GM_RETURN_IF_ERROR(stored.tensor->validate());
  return checkTerm(stored.literal, [](const Term& leaf) {
    return leaf.asValue() || leaf.asGraph() ? invalid("a literal cannot hold a value or a graph") : absl::OkStatus();
  });
}

absl::Status checkValueSpec(const ValueSpec& spec) {
  GM_RETURN_IF_ERROR(checkNoSource(spec.source));
  return spec.type ? checkType(*spec.type) : absl::OkStatus();
}

absl::Status checkNodeSpec(const NodeSpec& spec) {
  if (spec.op.empty()) return invalid("a call needs an operator");
  GM_RETURN_IF_ERROR(checkNoSource(spec.source));
  for (const ValueSpec& result : spec.results) GM_RETURN_IF_ERROR(checkValueSpec(result));
  if (spec.origin) GM_RETURN_IF_ERROR(checkScope(spec.origin->scope));
  return checkResultTree(spec.resultTree, spec.results.size());
}

absl::Status checkArguments(std::span<const Argument> arguments, const CallSite& site) {
  return ArgumentChecker(site).check(arguments);
}

bool takesOperands(const Graph& body, size_t count) {
  const std::vector<Value*> inputs = body.inputs();
  if (inputs.size() < count) return false;
  return std::all_of(inputs.begin() + static_cast<ptrdiff_t>(count), inputs.end(), std::mem_fn(&Value::isWeight));
}

}  // namespace graphmatch
