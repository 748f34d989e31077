#include "frameworks/torch/write/node_writer.h"

#include <algorithm>

#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/metadata_writer.h"

namespace graphmatch::pt2 {
namespace {

// PyTorch's ArgumentKind.
constexpr int kPositionalKind = 1;
constexpr int kKeywordKind = 2;

Term termOfResult(Value* result) { return result->type().kind == Type::Kind::None ? Term() : Term::value(result); }

/// Among a node's old `inputs`, the one called `name`; or for an empty name, the unnamed one at `position`.
Json sourceOfArgument(Json inputs, size_t position, std::string_view name) {
  size_t index = 0;
  for (const Json input : inputs) {
    if (input["name"].textOr("") == name && (!name.empty() || index == position)) return input;
    ++index;
  }
  return {};
}

/// Whether the reader understood every one of a node's old outputs.
bool areOrdinary(Json outputs, const Node& node) {
  for (const Json output : outputs) {
    const Variant* variant = variantOf(output.choice());
    if (!variant || variant->depth > 1) return false;
  }
  const auto isLiteral = [](const Value* result) { return result->name().empty() && result->type() == Type(); };
  return !outputs || std::none_of(node.results().begin(), node.results().end(), isLiteral);
}

}  // namespace

void NodeWriter::write(const Node& node) {
  const auto isRetyped = [&](const Value* result) { return result->edited() || plan_.symbols.repaired(result); };
  const bool isClean = !node.edited() && !node.source().empty() && !node.hasSubgraphs() && names_.keepsNames(node) &&
                       std::none_of(node.results().begin(), node.results().end(), isRetyped);
  if (isClean && !plan_.forceReencode) {
    json_.raw(node.source());
    return;
  }
  std::optional<size_t> body;
  if (node.body()) {
    body = plan_.mergedCalls.size();
    plan_.mergedCalls.push_back(&node);
  }
  const ExactCall call = body ? plan_.merged.callOf(node) : resolveCall(node, plan_.model.info());
  const JsonSource source(node.source());
  JsonObjectEditor object(json_, source.json());
  object.field("target").value(targetOf(node, call.op));
  object.field("inputs");
  writeArguments(call, source.json()["inputs"]);
  object.field("outputs");
  writeResults(node, call, source.json()["outputs"]);
  writeMetadata(object.field("metadata"), node, body, plan_.envelope.rootScope, plan_.symbols);
  if (spelling_.flagsSingleResults() && !source.json()) {
    object.field("is_hop_single_tensor_return");
    if (isHigherOrder(call.op)) {
      json_.value(node.resultForm() == ResultForm::Single);
    } else {
      json_.null();
    }
  }
  if (spelling_.nodeNames && !names_.of(&node).empty()) object.field("name").value(names_.of(&node));
  object.finish();
}

void NodeWriter::writeArguments(const ExactCall& call, Json source) {
  json_.beginArray();
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    const Json old = sourceOfArgument(source, i, argument.name);
    JsonObjectEditor input(json_, old);
    input.field("name").value(argument.name);
    input.field("arg");
    arguments_.write(argument.term);
    const bool hadNoKind = old && !old["kind"] && argument.name.empty();
    if (spelling_.hasArgumentKinds() && argument.passing != Passing::Named && !hadNoKind) {
      input.field("kind").value(argument.passing == Passing::Keyword ? kKeywordKind : kPositionalKind);
    } else if (old["kind"].raw() == cat(kPositionalKind) || old["kind"].raw() == cat(kKeywordKind)) {
      input.omit("kind");
    }
    input.finish();
  }
  json_.endArray();
}

void NodeWriter::writeResults(const Node& node, const ExactCall& call, Json source) {
  if (!areOrdinary(source, node)) return writeUnknownResults(node, source);

  std::vector<Term> positions;
  for (const Value* result : node.results()) {
    if (!source && node.results().size() > 1 && result->type().kind == Type::Kind::Bool) {
      fail("PyTorch cannot load the bool ", quote(result->name()), " as one of several results; include its users");
    }
    positions.push_back(Term::integer(static_cast<int64_t>(result->index())));
  }
  const bool isOldOneTuple = isHigherOrder(call.op) && !spelling_.flagsSingleResults() && positions.size() == 1 &&
                             node.resultForm() == ResultForm::Tuple;
  const bool isList = node.resultForm() == ResultForm::List || call.returnsList || isOldOneTuple;
  json_.beginArray();
  if (isList && !node.body()) {
    writeResultTree(node, Term::list(positions));
  } else {
    const bool isNested = node.resultTree() && !node.body();
    for (const Term& item : isNested ? node.resultTree()->items() : positions) writeResultTree(node, item);
  }
  json_.endArray();
}

// Copies outputs that only a newer PyTorch understands, with the present names of the results.
void NodeWriter::writeUnknownResults(const Node& node, Json source) {
  std::vector<Respelling> changes;
  const std::vector<Json> names = possibleNamesIn(source);
  for (const Value* result : node.results()) {
    if (!result->name().empty() && changes.size() < names.size()) {
      changes.push_back({names[changes.size()], names_.of(result)});
    }
  }
  json_.raw(respelt(source, changes));
}

void NodeWriter::writeResultTree(const Node& node, const Term& tree) {
  const auto resultAt = [&](const Term& position) { return termOfResult(node.result(position.asInt())); };
  if (!tree.is(Term::Kind::List)) return arguments_.write(resultAt(tree));
  std::vector<Term> items;
  forEachLeaf(tree, [&](const Term& position) { items.push_back(resultAt(position)); });
  const auto isTensors = [](const Variant& variant) { return variant.name == "as_tensors"; };
  arguments_.write(Term::list(items).withWire(std::find_if(variants().begin(), variants().end(), isTensors)->wire()));
}

}  // namespace graphmatch::pt2
