// The edits of names and of outputs.
#include <algorithm>

#include "analysis/graph_facts.h"
#include "analysis/nesting.h"
#include "analysis/results.h"
#include "base/failure.h"
#include "base/log.h"
#include "edit/orphans.h"
#include "edit/transaction.h"
#include "graphmatch/edit/edit.h"
#include "ir/lookup.h"
#include "ir/names.h"
#include "ir/waiting.h"
#include "rewrite/stated_types.h"
#include "rewrite/type_checks.h"

namespace graphmatch {
namespace {

void checkIsFree(std::string_view name, const Value& renamed) {
  for (const Graph* graph : graphsWithin(outermostAround(renamed.producer()->graph()), false)) {
    forEachValue(*graph, [&](const Value& value) {
      const bool hasIt = value.name() == name || (value.isWeight() && value.stored().key == name);
      if (hasIt && &value != &renamed) fail("a value is already called ", quote(name));
    });
  }
}

void renameValue(Value& value, std::string_view from, std::string_view to) {
  checkIsFree(to, value);
  Graph& graph = value.producer()->graph();
  const bool isNumberedInText = !value.isWeight() && value.name() != from;
  const std::string_view old = isNumberedInText ? value.name() : from;
  forEachValue(graph, [&](Value& namesake) {
    if (namesake.name() == old) orFail(semanticsOf(graph).rename(namesake, to));
  });
  if (!value.isWeight() || value.stored().key != from) return;
  orFail(semanticsOf(graph).checkNewContent(value));
  orFail(semanticsOf(graph).checkKey(value, to));
  Stored stored = value.stored();
  stored.key = graph.model().intern(to);
  graph.setStored(&value, stored);
}

void renameNode(Node& node, std::string_view to) {
  for (const Node* other : node.graph().nodes()) {
    if (other != &node && other->name() == to) fail("a node is already called ", quote(to));
  }
  node.graph().setName(&node, to);
}

void renameIn(Model& model, std::string_view from, std::string_view to) {
  const absl::StatusOr<Value*> value = findValue(model, from);
  const absl::StatusOr<Node*> node = findCall(model, from);
  const bool isNodesName = node.ok() && (*node)->name() == from;
  if (!value.ok() && !isNodesName) {
    const bool hasHint = messageOf(value.status()).ends_with('?') || !absl::IsNotFound(value.status());
    failWith(hasHint || node.ok() ? value.status() : node.status());
  }
  const bool needsItsName = isNodesName && semanticsOf(model.graph()).mayHaveHiddenWeights(**node);
  if (needsItsName && !value.ok()) fail(quote(from), " may have weights in another file, which are found by that name");
  if (isNodesName && !needsItsName) renameNode(**node, to);
  if (value.ok()) renameValue(**value, from, to);
}

/// Whether `value` may view an input or a buffer that gets new content after the run, from an output that names it.
bool mayBeUpdated(const Value* value, GraphFacts& facts) {
  const Graph& graph = value->producer()->graph();
  const auto isUpdate = [](const Argument& output) { return !output.name.empty(); };
  const auto isViewed = [&](const Value* input) { return !input->constant() && facts.mayAlias(input, value); };
  return std::ranges::any_of(graph.returnNode()->arguments(), isUpdate) &&
         std::ranges::any_of(graph.inputs(), isViewed);
}

/// `value`, or a copy of it that is made before something overwrites it.
Value* safeFromWrites(Value* value, GraphFacts& facts) {
  Node* producer = value->producer();
  const Node* writer = facts.writerBetween(value, producer->order(), UINT64_MAX, [](const Node*) { return false; });
  const std::optional<CallForm> snapshot = facts.operators().semantics().snapshotOf(value);
  if (!writer && !(snapshot && mayBeUpdated(value, facts))) return value;
  Graph& graph = producer->graph();
  if (!snapshot)
    fail(quote(writer->label()), " overwrites ", quote(value->name()), " in place; add its result instead");
  const std::string_view name = value->name();
  if (producer->isCall()) graph.setName(value, graph.model().freshName(name));
  const ValueSpec result{producer->isCall() ? name : graph.model().freshName(name)};
  Node* copy = graph.draft(
      {.op = snapshot->op, .arguments = snapshot->arguments, .results = {&result, 1}, .origin = &producer->origin()});
  orFail(inferTypes(*copy, facts.operators()));
  graph.insert(copy, producer->isCall() ? producer->next() : graph.firstNode());
  return copy->result();
}

void addOutputTo(Model& model, std::string_view name, const std::optional<Type>& type) {
  Graph& graph = model.graph();
  Value* value = orFail(findValue(model, name));
  if (&value->producer()->graph() != &graph) fail(quote(name), " is not in the main graph");
  if (std::ranges::count(resultsOfGraph(graph), value) > 0) fail(quote(name), " is an output already");
  if (type) orFail(addToType(*value, *type));
  orFail(semanticsOf(graph).checkAsOutput(*value));
  Operators operators(model);
  GraphFacts facts(graph, operators);
  const Node& end = *graph.returnNode();
  std::vector<Argument> outputs(end.arguments().begin(), end.arguments().end());
  outputs.insert(outputs.end() - std::ssize(waitsOf(end)), Argument::positional(safeFromWrites(value, facts)));
  graph.setArguments(graph.returnNode(), outputs);
  inferOpenOutputs(model);
}

void dropOutputOf(Model& model, std::string_view name) {
  Graph& graph = model.graph();
  const std::string_view meant = nameMeantBy(name, graph);
  const auto isMeant = [&](const Value* result) { return result && result->name() == meant; };
  std::vector<Value*> results = resultsOfGraph(graph);
  std::vector<std::string_view> names(results.size());
  std::ranges::transform(results, names.begin(), &Value::name);
  if (std::ranges::none_of(results, isMeant)) fail("no output is called ", quote(name), didYouMean(name, names));
  if (std::ranges::all_of(results, isMeant)) fail(quote(name), " is the only output; add another first");

  std::vector<Argument> outputs(graph.returnNode()->arguments().begin(), graph.returnNode()->arguments().end());
  std::erase_if(outputs, [&](const Argument& output) {
    const bool isResult = output.passing != Passing::After && !semanticsOf(graph).weightUpdatedBy(output);
    return isResult && isMeant(output.term.asValue());
  });
  graph.setArguments(graph.returnNode(), outputs);
  if (std::ranges::any_of(resultsOfGraph(graph), isMeant)) fail(quote(name), " is an item of a list of outputs");
  std::erase_if(results, std::not_fn(isMeant));
  Operators operators(model);
  eraseOrphansBehind(results, operators);
}

}  // namespace

absl::Status rename(Model& model, std::string_view from, std::string_view to) {
  if (to.empty()) return invalid("a name cannot be empty");
  const std::string meant(nameMeantBy(from, model.graph()));
  GM_RETURN_IF_ERROR(editWholly(model, [&](Model& edited) { renameIn(edited, meant, to); }));
  if (meant != from) warn("the signature still calls it ", quote(from));
  for (auto& [port, value] : model.info().portNames) {
    if (value == meant) value = to;
  }
  return absl::OkStatus();
}

absl::Status addOutput(Model& model, std::string_view value, const std::optional<Type>& type) {
  return editWholly(model, [&](Model& edited) { addOutputTo(edited, value, type); });
}

absl::Status dropOutput(Model& model, std::string_view value) {
  return editWholly(model, [&](Model& edited) { dropOutputOf(edited, value); });
}

}  // namespace graphmatch
