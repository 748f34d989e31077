// The edits of one call.
#include <algorithm>

#include "base/failure.h"
#include "dialect/binding.h"
#include "edit/orphans.h"
#include "edit/transaction.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/ir/editor.h"
#include "ir/lookup.h"
#include "ir/waiting.h"
#include "rewrite/drafter.h"
#include "text/phrases.h"

namespace graphmatch {
namespace {

/// The arguments of `call`, as `...` would hand them on, but by name wherever they have one.
std::vector<GivenArgument> carriedArgumentsOf(const Node& call, Operators& operators) {
  absl::flat_hash_map<const Argument*, std::string_view> names;
  if (const Signature* signature = operators.signatureOf(call)) {
    const Binding binding = bindArguments(*signature, call.arguments());
    for (size_t i = 0; i < binding.given.size(); ++i) names[binding.given[i]] = signature->parameters[i].name;
    const auto variadic = std::ranges::find(signature->parameters, true, &Parameter::variadic);
    for (const Argument* item : binding.variadic) names[item] = variadic->name;
  }
  std::vector<GivenArgument> given;
  for (const Argument& argument : call.arguments()) {
    const std::string_view name = names.contains(&argument) ? names.at(&argument) : argument.name;
    if (!isHidden(argument))
      given.push_back({.name = name, .term = argument.term, .original = &argument, .carried = true});
  }
  return given;
}

/// Where any name is allowed, one that is close to a known one is still a slip.
void checkSpelling(std::string_view argument, const Node& call, Operators& operators) {
  std::vector<std::string_view> known;
  for (const Argument& given : call.arguments()) known.push_back(given.name);
  const Signature* signature = operators.signatureOf(call);
  for (size_t i = 0; signature && i < signature->parameters.size(); ++i) known.push_back(signature->parameters[i].name);
  if (std::ranges::count(known, argument) > 0) return;
  std::erase(known, "");
  const std::string hint = didYouMean(argument, known);
  const bool isClosed = signature && !operators.traits().hasOpenSignatures;
  if (isClosed || !hint.empty()) fail(printable(call.op()), " has no argument ", quote(argument), hint);
}

const Node* setArgumentIn(Model& model, std::string_view node, std::string_view argument, std::string_view text) {
  Node& call = *orFail(findCall(model, node));
  if (call.body()) fail(quote(node), " is a merged operator, whose body does not read its params; inline it first");
  if (call.hasSubgraphs()) fail(quote(node), " has nested graphs, which its arguments must fit");
  if (statesConstant(call)) fail(quote(node), " is a constant; replace it with --weight");
  Graph& graph = call.graph();
  Operators operators(model);
  GraphFacts facts(graph, operators);
  checkSpelling(argument, call, operators);
  Scratch scratch;
  const auto lookUp = [&](std::string_view name) { return findValueIn(graph, name); };
  std::vector<GivenArgument> given = carriedArgumentsOf(call, operators);
  std::erase_if(given, [&](const GivenArgument& old) { return old.name == argument; });
  given.push_back({.name = argument, .term = orFail(parseArgument(text, lookUp, facts, scratch))});

  Evaluator evaluator(scratch, {.facts = &facts});
  ResolvedCall resolved = orFail(resolveCall(call.op(), given, evaluator));
  Splice weights{.matched = {&call}};
  Drafter drafter(weights, evaluator);
  for (size_t i = 0; i < resolved.arguments.size(); ++i) {
    Term& term = resolved.arguments[i].term;
    term = orFail(drafter.withWeights(term, resolved.weightHints[i], call));
  }
  for (Node* weight : weights.drafts) graph.insert(weight);
  std::ranges::copy_if(call.arguments(), std::back_inserter(resolved.arguments), isHidden);

  const std::vector<Value*> oldOperands(call.operands().begin(), call.operands().end());
  orFail(Editor(graph).setArguments(&call, resolved.arguments));
  eraseOrphansBehind(oldOperands, operators);
  return &call;
}

/// Whether `value` is in storage of its own, which only one call reads.
bool isPrivate(const Value& value, Operators& operators) {
  if (value.role() != Role::Result || value.useCount() != 1) return false;
  const Effects effects = operators.effectsOf(*value.producer());
  return effects.aliased.empty() && !effects.resultsOverlap;
}

void bypassIn(Model& model, std::string_view node) {
  Node& call = *orFail(findCall(model, node));
  const std::span<Value* const> operands = readOperandsOf(call);
  if (operands.empty() || call.results().empty())
    fail(quote(node), " has no ", operands.empty() ? "operand" : "result");
  const Semantics& semantics = semanticsOf(call.graph());
  const bool namesFunctions = semantics.calleeOf(call).empty() && !semantics.functionsNamedBy(call).empty();
  if (namesFunctions || (call.hasSubgraphs() && !call.body()))
    fail(quote(node), " is a loop or a branch, whose first operand is not what it works on");
  for (const Value* other : call.results().subspan(1)) {
    if (other->useCount() > 0) fail("its further result ", quote(other->name()), " is in use");
  }
  Graph& graph = call.graph();
  Value* result = call.result();
  Value* operand = operands[0];
  if (typesConflict(result->type(), operand->type()) || !result->type().isQuantisedLike(operand->type()))
    graph.setType(result, operand->type());
  Operators operators(model);
  GraphFacts facts(graph, operators);
  const bool isOwned = isPrivate(*operand, operators);
  const absl::StatusOr<Change> change = applySplice(
      {.matched = {&call}, .olds = {result}, .replacements = {operand}, .rule = "bypass", .ownsReplacements = isOwned},
      facts);
  orFail(change.status());
}

}  // namespace

absl::Status setArgument(Model& model, std::string_view node, std::string_view argument, std::string_view value) {
  return editWithTypes(model, [&](Model& edited) { return setArgumentIn(edited, node, argument, value); });
}

absl::Status bypass(Model& model, std::string_view node) {
  return editWithTypes(model, [&](Model& edited) {
    bypassIn(edited, node);
    return nullptr;
  });
}

}  // namespace graphmatch
