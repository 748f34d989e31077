#include "rewrite/outline.h"

#include <algorithm>
#include <iterator>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "base/status.h"
#include "base/text.h"
#include "graphmatch/base/limits.h"
#include "ir/clone.h"
#include "ir/names.h"
#include "ir/waiting.h"
#include "match/match_state.h"

namespace graphmatch {
namespace {

template <typename Nodes>
int levelsBelow(const Nodes& nodes) {
  int levels = 0;
  for (const Node* node : nodes) {
    for (const Graph* nested : node->subgraphs()) levels = std::max(levels, 1 + levelsBelow(nested->nodes()));
  }
  return levels;
}

/// The origin of the last member, in the innermost module that holds them all.
const Origin* commonOrigin(const std::vector<Node*>& members, Model& model) {
  const auto encloses = [](const Scope* outer, const Scope* scope) {
    while (scope && scope != outer) scope = scope->parent;
    return scope == outer;
  };
  Origin origin = members.back()->origin();
  for (const Node* member : members) {
    while (member->origin().scope && !encloses(origin.scope, member->origin().scope))
      origin.scope = origin.scope->parent;
  }
  const auto own = std::find_if(members.rbegin(), members.rend(),
                                [&](const Node* member) { return member->origin().scope == origin.scope; });
  if (own != members.rend()) return &(*own)->origin();
  origin.metadata = {};  // The file's metadata would still name the narrower scope.
  return model.intern(origin);
}

Value* stateConstant(Graph& body, const Value& outer, const Tensor& content) {
  const Argument value = Argument::keyword("value", Term::tensor(content));
  const ValueSpec result{outer.name(), body.model().intern(content.type())};
  const std::string_view op = semanticsOf(body).traits().constantOperator;
  Value* stated = body.append({.op = op, .arguments = {&value, 1}, .results = {&result, 1}})->result();
  body.setStored(stated, {.tensor = &content, .constant = true});
  return stated;
}

Graph& copyAsBody(const Outline& outline, Model& model) {
  Graph& body = model.createGraph(outline.op);
  Cloner cloner(body);
  for (const Value* input : outline.inputs) {
    const Stored content = input->constant() ? input->stored() : Stored();
    cloner.map(input, body.addInput(cloner.specOf(*input), Role::Input, content));
  }
  for (const Node* member : outline.members) {
    for (const Value* operand : member->operands()) {
      if (!cloner[operand]) cloner.map(operand, stateConstant(body, *operand, *outline.constants.at(operand)));
    }
    body.insert(cloner.draft(*member));
  }
  std::vector<Value*> outputs;
  outputs.reserve(outline.outputs.size());
  for (const Value* output : outline.outputs) outputs.push_back(cloner[output]);
  body.setOutputs(outputs);
  return body;
}

bool isPlainLiteral(const Term& term) {
  bool plain = !term.is(Term::Kind::List) || (term.listKind() == Term::ListKind::Plain && !term.items().empty());
  forEachLeaf(term, [&](const Term& leaf) {
    plain = plain && !leaf.isNone() && !leaf.asValue() && !leaf.asGraph() && !leaf.is(Term::Kind::Opaque);
  });
  return plain;
}

std::string nicknameOf(const Node& node, const AnchorGraph& match) {
  for (const auto& [label, labelled] : match.labels()) {
    if (labelled == &node) return label.substr(1);
  }
  std::string name(semanticsOf(node.graph()).names().baseName(node.op()));
  for (char& c : name) c = absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : '_';
  return name;
}

std::vector<Argument> literalsAsParameters(const AnchorGraph& match) {
  Model& model = match.graph().model();
  UniqueNames nicknames;
  std::vector<Argument> parameters;
  for (const Node* node : match.nodes()) {
    const std::string nickname = nicknames.claim(nicknameOf(*node, match));
    for (const Argument& argument : node->arguments()) {
      if (!isPlainLiteral(argument.term)) continue;
      const std::string name =
          argument.name.empty() ? cat(&argument - node->arguments().data()) : std::string(argument.name);
      parameters.push_back(Argument::keyword(model.intern(cat(nickname, '_', name)), argument.term));
    }
  }
  return parameters;
}

using ValueSet = absl::flat_hash_set<const Value*>;

/// The values that `members` wait for and do not read.
ValueSet onlyAwaitedBy(const std::vector<Node*>& members) {
  ValueSet awaited;
  for (const Node* member : members) awaited.insert(awaitedBy(*member).begin(), awaitedBy(*member).end());
  if (awaited.empty()) return awaited;
  for (const Node* member : members) {
    for (const Value* operand : readOperandsOf(*member)) awaited.erase(operand);
  }
  return awaited;
}

}  // namespace

Splice draftOutline(const Outline& outline) {
  Graph& graph = outline.members[0]->graph();
  Model& model = graph.model();
  const Semantics& semantics = semanticsOf(graph);
  const bool needsNamespace =
      outline.op.find('.') == std::string_view::npos && semantics.names().isReserved(outline.op);
  const std::string op = cat(needsNamespace ? "graphmatch." : "", outline.op);
  std::vector<Argument> arguments;
  const ValueSet awaited = onlyAwaitedBy(outline.members);
  for (Value* input : outline.inputs) {
    if (!awaited.contains(input)) arguments.push_back(Argument::positional(input));
  }
  arguments.insert(arguments.end(), outline.parameters.begin(), outline.parameters.end());
  for (Value* input : outline.inputs) {
    if (awaited.contains(input)) arguments.push_back(waitFor(input));
  }
  arguments.push_back({{}, Passing::Body, Term::graph(copyAsBody(outline, model))});
  std::vector<ValueSpec> results;
  results.reserve(outline.outputs.size());
  for (const Value* output : outline.outputs) results.push_back({output->name(), &output->type()});
  const NodeNames nodeNames = semantics.traits().nodeNames;
  const bool namedByResult =
      nodeNames == NodeNames::Optional || (nodeNames == NodeNames::OfResult && results.size() == 1);
  const std::string_view name =
      !outline.name.empty() || namedByResult ? outline.name : model.freshName(op.substr(op.rfind('.') + 1));
  Node* node = graph.draft({.op = op,
                            .name = name,
                            .arguments = arguments,
                            .results = results,
                            .origin = commonOrigin(outline.members, model),
                            .rule = outline.rule});
  return {.matched = outline.members,
          .olds = outline.outputs,
          .replacements = {node->results().begin(), node->results().end()},
          .drafts = {node},
          .rule = outline.rule,
          .isOutline = true};
}

std::vector<Value*> presentResults(const Node& node) {
  std::vector<Value*> results;
  std::copy_if(node.results().begin(), node.results().end(), std::back_inserter(results),
               [](const Value* result) { return result->type().kind != Type::Kind::None; });
  return results;
}

void putWaitsLast(std::vector<Value*>& inputs, const std::vector<Node*>& members) {
  const ValueSet awaited = onlyAwaitedBy(members);
  if (awaited.empty()) return;
  std::stable_partition(inputs.begin(), inputs.end(), [&](const Value* input) { return !awaited.contains(input); });
}

void completeInterface(Outline& outline) {
  const NodeSet members(outline.members.begin(), outline.members.end());
  const auto isInner = [&](const Value* value) { return members.contains(value->producer()); };
  const auto isOutside = [&](const Use* use) { return !members.contains(use->user()); };
  for (const Node* member : outline.members) {
    outline.inputs.insert(outline.inputs.end(), member->operands().begin(), member->operands().end());
    for (Value* result : member->results()) {
      if (std::any_of(result->uses().begin(), result->uses().end(), isOutside)) outline.outputs.push_back(result);
    }
  }
  absl::flat_hash_set<const Value*> listed;
  std::erase_if(outline.inputs, [&](const Value* value) { return isInner(value) || !listed.insert(value).second; });
  std::erase_if(outline.outputs, [&](const Value* value) { return !isInner(value) || !listed.insert(value).second; });
  if (outline.outputs.empty()) outline.outputs = presentResults(*outline.members.back());
  putWaitsLast(outline.inputs, outline.members);
}

Outline outlineOf(const AnchorGraph& match, const NodeSet& taken) {
  Outline outline{match.nodes(), match.inputs(), match.outputs()};
  outline.parameters = literalsAsParameters(match);
  const NodeSet members(outline.members.begin(), outline.members.end());
  // A match lists every result that is used outside, if only by an assertion.
  const auto mayBeInner = [&](const Use* use) { return members.contains(use->user()) || isBookkeeping(*use->user()); };
  const auto isOutside = [&](const Use* use) { return !members.contains(use->user()); };
  std::erase_if(outline.outputs, [&](const Value* output) {
    return std::any_of(output->uses().begin(), output->uses().end(), isOutside) &&
           std::all_of(output->uses().begin(), output->uses().end(), mayBeInner);
  });
  NodeSet servants = findServants(members, taken);
  absorbServants(outline.members, outline.outputs, servants);
  completeInterface(outline);
  return outline;
}

std::string_view inheritedName(const std::vector<Node*>& members) {
  const Node& first = *members[0];
  const bool keysWeights = semanticsOf(first.graph()).traits().nodeNames == NodeNames::KeyToWeights;
  return keysWeights && members.size() == 1 ? first.name() : "";
}

absl::Status checkDepth(const std::vector<Node*>& members, const NodeSet& alsoMerged) {
  int levels = 1 + levelsBelow(members);
  for (const Node* owner = members[0]->graph().owner(); owner; owner = owner->graph().owner())
    levels += alsoMerged.contains(owner) ? 2 : 1;
  if (levels <= limits::kGraphNesting) return absl::OkStatus();
  return overLimit("graphs would nest deeper than ", limits::kGraphNesting, " levels");
}

absl::Status checkOutline(const Outline& outline, GraphFacts& facts) {
  GM_RETURN_IF_ERROR(checkDepth(outline.members));
  return facts.operators().semantics().checkRegion({outline.members, outline.inputs, outline.outputs}, facts);
}

absl::StatusOr<Splice> draftMerge(const Match& match, std::string_view op, GraphFacts& facts) {
  Outline outline = outlineOf(AnchorGraph(match));
  outline.op = op;
  outline.name = inheritedName(outline.members);
  outline.rule = match.rule->name;
  GM_RETURN_IF_ERROR(checkOutline(outline, facts));
  return draftOutline(outline);
}

}  // namespace graphmatch
