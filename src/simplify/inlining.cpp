// Putting a graph in the place of the node that runs it.
#include <algorithm>
#include <iterator>
#include <optional>

#include "analysis/nesting.h"
#include "base/failure.h"
#include "graphmatch/base/limits.h"
#include "ir/clone.h"
#include "ir/waiting.h"
#include "simplify/call_graph.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

absl::flat_hash_set<const Node*> draftsLeadingTo(const Value& value, const std::vector<Node*>& drafts) {
  absl::flat_hash_set<const Node*> found = {value.producer()};
  for (auto draft = drafts.rbegin(); draft != drafts.rend(); ++draft) {
    if (!found.contains(*draft)) continue;
    for (const Value* operand : (*draft)->operands()) found.insert(operand->producer());
  }
  return found;
}

/// A call is not done before the nodes that its graph waits for are. So its results wait for those too.
void awaitSideEffects(const Graph& graph, const Cloner& cloner, Splice& splice) {
  if (waitsOf(*graph.returnNode()).empty()) return;
  if (splice.replacements.empty() || !semanticsOf(graph).copyOf(splice.replacements[0]))
    fail("no result could wait for the side effects of the graph");
  for (Value*& result : splice.replacements) {
    const absl::flat_hash_set<const Node*> before = draftsLeadingTo(*result, splice.drafts);
    std::vector<Value*> missing;
    for (const Value* awaited : awaitedBy(*graph.returnNode())) {
      if (!before.contains(cloner[awaited]->producer())) missing.push_back(cloner[awaited]);
    }
    if (missing.empty()) continue;
    const Node& owner = *splice.matched[0];
    const CallForm copy = semanticsOf(graph).copyOf(result).value();
    const ValueSpec spec{.type = &result->type()};
    Node* draft = owner.graph().draft(
        {.op = copy.op, .arguments = copy.arguments, .results = {&spec, 1}, .origin = &owner.origin()});
    addWaits(*draft, missing);
    splice.drafts.push_back(draft);
    result = draft->result();
  }
}

void checkAwaitedInputsAreGiven(const Graph& graph, const Cloner& cloner) {
  const auto waits = [](const Use* use) { return onlyWaits(*use); };
  for (const Value* input : graph.inputs()) {
    if (!cloner[input] && std::any_of(input->uses().begin(), input->uses().end(), waits))
      fail("the graph waits for an input that the call leaves out");
  }
}

/// Drafts the calls of `graph` for the one node that `splice` matches. `given` has an operand for each input that is no
/// weight, or for every input; null stands for one that is left out.
void draftBody(const Graph& graph, std::vector<Value*> given, Splice& splice) {
  const Node& owner = *splice.matched[0];
  Graph& target = owner.graph();
  if (target.model().nodeIdLimit() + graph.size() > limits::kNodes)
    failWith(overLimit("the model would have more than ", limits::kNodes, " nodes"));
  if (graph.outputs().size() < owner.results().size()) fail("the graph has too few outputs that are values");
  Cloner cloner(target);
  auto next = given.begin();
  for (const Value* input : graph.inputs()) {
    if (input->isWeight() && (&graph != owner.body() || next == given.end())) {
      const ValueSpec spec{target.model().freshName(input->name()), &input->type(), input->source()};
      cloner.map(input, target.draftInput(spec, input->role(), input->stored()));
      splice.drafts.push_back(cloner[input]->producer());
    } else if (next == given.end()) {
      cloner.map(input, nullptr);
    } else {
      cloner.map(input, *next);
      ++next;
    }
  }
  if (next != given.end()) fail("the graph has too few inputs");
  checkAwaitedInputsAreGiven(graph, cloner);
  for (const Node* node : graph.nodes()) splice.drafts.push_back(cloner.draft(*node));
  for (Value* result : owner.results()) {
    if (result->type().kind == Type::Kind::None && (!owner.body() || result->useCount() == 0)) continue;
    splice.olds.push_back(result);
    splice.replacements.push_back(cloner[graph.outputs()[result->index()]]);
    if (!splice.replacements.back()) fail("an output is an input that the call leaves out");
  }
  awaitSideEffects(graph, cloner, splice);
  splice.isOutline = true;
  splice.inlines = true;
}

Type withoutSymbols(Type type) {
  if (type.shape) std::replace_if(type.shape->begin(), type.shape->end(), std::mem_fn(&Dim::isSymbolic), Dim());
  return type;
}

/// Fits `node`, which is a copy from a function, to one call of it. It gets that call's attributes, and loses the
/// function's types, whose symbols would mean other sizes in each call.
void specialise(Node& node, std::span<const Argument> attributes) {
  Graph& graph = node.graph();
  std::vector<Argument> arguments;
  for (Argument argument : node.arguments()) {
    if (argument.passing == Passing::Captured && argument.term.isNone())
      fail("a nested graph reads an input that the call leaves out");
    const std::string_view name = semanticsOf(graph).attributeReferredTo(argument.term, graph.model());
    if (!name.empty()) {
      const auto given =
          std::find_if(attributes.begin(), attributes.end(), [&](const Argument& each) { return each.name == name; });
      if (given == attributes.end()) continue;
      if (given->term.asGraph()) fail("the call passes a graph as an attribute");
      argument.term = given->term;
    }
    arguments.push_back(argument);
  }
  const auto isSame = [](const Argument& a, const Argument& b) { return a.term == b.term; };
  if (!std::equal(arguments.begin(), arguments.end(), node.arguments().begin(), node.arguments().end(), isSame))
    graph.setArguments(&node, arguments);
  for (Value* result : node.results()) {
    if (result->type().isTensor() && !result->constant()) graph.setType(result, Type());
  }
  for (Graph* nested : node.subgraphs()) {
    for (Node* inner : nested->nodes()) specialise(*inner, attributes);
    // Runtimes want these stated.
    for (Value* input : nested->inputs()) nested->setType(input, withoutSymbols(input->type()));
  }
}

std::vector<Value*> positionalOperandsOf(const Node& call) {
  std::vector<Value*> operands;
  for (const Argument& argument : call.arguments()) {
    if (argument.passing == Passing::Positional) operands.push_back(argument.term.asValue());
  }
  return operands;
}

void draftFunction(const Graph& function, std::vector<Value*> inputs, Splice& splice) {
  std::vector<Argument> attributes;
  for (const Argument& argument : splice.matched[0]->arguments()) {
    if (argument.passing == Passing::Keyword) attributes.push_back(argument);
  }
  const std::span<const Argument> defaults = semanticsOf(function).defaultsOf(function);
  attributes.insert(attributes.end(), defaults.begin(), defaults.end());
  draftBody(function, std::move(inputs), splice);
  for (Node* draft : splice.drafts) specialise(*draft, attributes);
  for (size_t i = 0; i < splice.olds.size(); ++i) {
    Value* result = splice.replacements[i];
    if (!result->producer()->attached() && !result->constant())
      result->producer()->graph().setType(result, splice.olds[i]->type());
  }
}

/// Tells which functions are recursive, of those that one graph leads to. Most graphs never ask.
class RecursionCheck {
 public:
  explicit RecursionCheck(Workbench& bench) : bench_(bench) {}

  void refuseIfRecursive(const Graph& function) {
    const Graph* root = &bench_.graph();
    if (!calls_) calls_.emplace(std::span(&root, 1), bench_.operators());
    if (calls_->isRecursive(function)) fail("the function calls itself");
  }

 private:
  Workbench& bench_;
  std::optional<CallGraph> calls_;
};

/// Whether users run `outermost`. Other functions stay as they are: their calls are inlined, and then they are dropped.
bool isEntryPoint(const Graph& outermost) {
  const Model& model = outermost.model();
  return &outermost == &model.graph() || semanticsOf(outermost).hasEntryPoints(model.info());
}

std::optional<bool> truthOf(const Term& condition, GraphFacts& facts) {
  if (condition.isNumberOrBool()) return condition.asFloat() != 0;
  const Value* value = condition.asValue();
  if (!value) return std::nullopt;
  if (value->type().scalar.isStatic()) return value->type().scalar.size() != 0;
  const Tensor* content = facts.constant(value);
  if (!content || content->elementCount() != 1) return std::nullopt;
  const absl::StatusOr<std::vector<double>> numbers = content->toDoubles();
  return numbers.ok() ? std::optional(numbers->front() != 0) : std::nullopt;
}

}  // namespace

void checkInliningFits(const Model& model, Operators& operators) {
  if (model.functions().empty()) return;
  std::vector<const Graph*> roots = {&model.graph()};
  std::ranges::copy_if(model.functions(), std::back_inserter(roots),
                       [](const Graph* graph) { return isEntryPoint(*graph); });
  const CallGraph calls(roots, operators);
  double copied = 0;
  for (const Graph* root : roots) copied += calls.nodesCopiedInto(*root);
  if (copied > static_cast<double>(limits::kNodes))
    failWith(overLimit("inlining all functions would make more than ", limits::kNodes, " nodes"));
}

void inlineCalls(Workbench& bench) {
  if (!isEntryPoint(outermostAround(bench.graph()))) return;
  RecursionCheck recursion(bench);
  std::vector<Node*> pending(bench.graph().nodes().begin(), bench.graph().nodes().end());
  for (size_t i = 0; i < pending.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    Node& node = *pending[i];
    const Graph* function = bench.operators().functionOf(node);
    if (!node.attached() || (!node.body() && !function)) continue;
    bench.edit({&node}, [&](Splice& splice, Drafter& /*drafter*/) {
      if (node.body()) {
        draftBody(*node.body(), {node.operands().begin(), node.operands().end()}, splice);
      } else {
        recursion.refuseIfRecursive(*function);
        draftFunction(*function, positionalOperandsOf(node), splice);
      }
      pending.insert(pending.end(), splice.drafts.begin(), splice.drafts.end());
    });
  }
}

void takeKnownBranches(Workbench& bench) {
  RecursionCheck recursion(bench);
  for (Node* node : bench.graph().nodes()) {
    const std::optional<Branches> branches = bench.semantics().branchesOf(*node);
    const std::optional<bool> holds = branches ? truthOf(branches->condition, bench.facts()) : std::nullopt;
    if (!branches || !holds) continue;
    bench.edit({node}, [&](Splice& splice, Drafter& /*drafter*/) {
      const Graph& taken = *holds ? *branches->ifTrue : *branches->ifFalse;
      if (!taken.owner()) {
        recursion.refuseIfRecursive(taken);
        return draftFunction(taken, {branches->operands.begin(), branches->operands.end()}, splice);
      }
      const std::optional<std::vector<Term>> shared = sharedTermsOf(*node);
      if (!shared) fail("its operands do not fit its graphs");
      std::vector<Value*> given;
      for (const Term& term : *shared) given.push_back(term.asValue());
      if (std::count(given.begin(), given.end(), nullptr) > 0) fail("one of its operands is a literal");
      draftBody(taken, std::move(given), splice);
    });
  }
}

}  // namespace graphmatch
