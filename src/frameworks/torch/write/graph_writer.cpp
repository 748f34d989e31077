#include "frameworks/torch/write/graph_writer.h"

#include <algorithm>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/tensor_literal.h"
#include "frameworks/torch/write/metadata_writer.h"

namespace graphmatch::pt2 {
namespace {

Term termOfResult(Value* result) { return result->type().kind == Type::Kind::None ? Term() : Term::value(result); }

/// The old form of the argument at `position`, or of the one called `name`.
Json sourceOfArgument(Json inputs, size_t position, std::string_view name) {
  for (const Json input : inputs) {
    if (input["name"].textOr("") == name && (!name.empty() || position == 0)) return input;
    --position;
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

GraphWriter::GraphWriter(WritePlan& plan, JsonWriter& json, const Graph& graph)
    : plan_(plan),
      json_(json),
      graph_(graph),
      record_(plan.envelope.recordOf(graph)),
      spelling_(plan.envelope.spelling),
      names_(graph),
      arguments_(json, spelling_, *this) {
  for (const Json input : record_ ? record_->json["inputs"] : Json()) {
    const std::vector<Json> names = variantOf(input.choice()) ? std::vector<Json>() : possibleNamesIn(input);
    if (names.size() == 1) unknownInputs_[names[0].text()] = input;
  }
}

void GraphWriter::write(std::span<Value* const> inputs) {
  JsonObjectEditor graph(json_, record_ ? record_->json : Json());
  graph.field("inputs").beginArray();
  for (const Value* input : inputs) writeInput(*input);
  json_.endArray();
  graph.field("outputs").beginArray();
  for (const Argument& output : graph_.returnNode()->arguments()) writeOutput(output.term);
  json_.endArray();
  graph.field("nodes").beginArray();
  for (const Node* node : graph_.nodes()) onBehalfOf(*node, [&] { writeNode(*node); });
  json_.endArray();
  writeTables(graph, inputs);
  graph.field("is_single_tensor_return").value(returnsSingleTensor(graph_));
  graph.finish();
}

void GraphWriter::writeInput(const Value& input) {
  const Node* owner = graph_.owner();
  const bool isBody = owner && owner->body();
  const Type::Kind kind = input.type().kind;
  if (input.role() == Role::Literal) return arguments_.write(input.stored().literal);
  if (const auto novel = unknownInputs_.find(input.name()); novel != unknownInputs_.end()) {
    const Respelling name{possibleNamesIn(novel->second).front(), nameOf(&input)};
    json_.raw(respelt(novel->second, {&name, 1}));
    return;
  }
  if (owner && !isBody && input.isWeight()) {
    fail("the weight ", quote(input.name()), " is in a nested graph; a .pt2 has weights only in its main graph");
  }
  const bool isUnloadable =
      kind == Type::Kind::Float || kind == Type::Kind::Bool || (kind == Type::Kind::Int && !spelling_.takesIntInputs());
  if (isUnloadable && !isBody && input.edited()) {
    fail("this release of PyTorch cannot load a graph that takes the number ", quote(input.name()),
         " as an input; include the node that computes it");
  }
  arguments_.write(Term::value(input.producer()->result()));
}

void GraphWriter::writeOutput(const Term& output) {
  const Value* value = output.asValue();
  if (output.is(Term::Kind::List) && output.wire() == 0 && output.listKind() != Term::ListKind::Unknown) {
    fail("a graph in a .pt2 cannot return a list; return its items");
  }
  arguments_.write(value && value->role() == Role::Literal ? value->stored().literal : output);
}

void GraphWriter::writeNested(const Graph& graph) {
  json_.beginObject().member("name", names_.of(&graph)).key("graph");
  GraphWriter(plan_, json_, graph).write(graph.inputs());
  json_.endObject();
}

void GraphWriter::writeNode(const Node& node) {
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
    isHigherOrder(call.op) ? json_.value(node.resultForm() == ResultForm::Single) : json_.null();
  }
  if (spelling_.nodeNames && !names_.of(&node).empty()) object.field("name").value(names_.of(&node));
  object.finish();
}

void GraphWriter::writeArguments(const ExactCall& call, Json source) {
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
      input.field("kind").value(argument.passing == Passing::Keyword ? 2 : 1);
    } else if (old["kind"].raw() == "1" || old["kind"].raw() == "2") {
      input.omit("kind");
    }
    input.finish();
  }
  json_.endArray();
}

void GraphWriter::writeResults(const Node& node, const ExactCall& call, Json source) {
  if (!areOrdinary(source, node)) {
    std::vector<Respelling> changes;
    const std::vector<Json> names = possibleNamesIn(source);
    for (const Value* result : node.results()) {
      if (!result->name().empty() && changes.size() < names.size()) {
        changes.push_back({names[changes.size()], nameOf(result)});
      }
    }
    json_.raw(respelt(source, changes));
    return;
  }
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

void GraphWriter::writeResultTree(const Node& node, const Term& tree) {
  const auto resultAt = [&](const Term& position) { return termOfResult(node.result(position.asInt())); };
  if (!tree.is(Term::Kind::List)) return arguments_.write(resultAt(tree));
  std::vector<Term> items;
  forEachLeaf(tree, [&](const Term& position) { items.push_back(resultAt(position)); });
  const auto isTensors = [](const Variant& variant) { return variant.name == "as_tensors"; };
  arguments_.write(Term::list(items).withWire(std::find_if(variants().begin(), variants().end(), isTensors)->wire()));
}

void GraphWriter::writeTables(JsonObjectEditor& graph, std::span<Value* const> inputs) {
  std::vector<const Value*> values(inputs.begin(), inputs.end());
  for (const Node* node : graph_.nodes()) values.insert(values.end(), node->results().begin(), node->results().end());
  std::erase_if(values, [](const Value* value) {
    const bool hadNoEntry = !value->edited() && value->source().empty();
    return hadNoEntry || value->role() == Role::Literal;
  });
  for (const ValueTable& table : kValueTables) {
    const auto belongs = [&](const Value* value) { return value->type().kind == table.kind; };
    // Up to 2.8 a field that the release does not know is fatal, even if it is empty.
    if (!plan_.envelope.main.json[table.name] && std::none_of(values.begin(), values.end(), belongs)) continue;
    graph.field(table.name).beginObject();
    for (const Value* value : values) {
      if (belongs(value)) writeTableEntry(*value);
    }
    for (size_t i = 0; record_ && !graph_.edited() && i < record_->unclaimed.size(); ++i) {
      const auto& [owner, entry] = record_->unclaimed[i];
      if (owner->kind == table.kind) json_.key(entry.key()).raw(entry.raw());
    }
    json_.endObject();
  }
}

void GraphWriter::writeTableEntry(const Value& value) {
  const Type* repaired = plan_.symbols.repaired(&value);
  json_.key(nameOf(&value));
  if (!value.edited() && !repaired && !plan_.forceReencode && value.type().kind != Type::Kind::Other) {
    json_.raw(value.source());
  } else {
    plan_.types.write(json_, repaired ? *repaired : value.type(), nameOf(&value), JsonSource(value.source()).json());
  }
}

void GraphWriter::writeParams(const Node& merged) {
  json_.beginArray();
  for (const Argument& param : merged.arguments()) {
    if (!isParam(param)) continue;
    json_.beginObject().member("name", param.name);
    if (const Tensor* tensor = param.term.asTensor()) {
      json_.key("tensor").raw(tensorLiteral(*tensor));
    } else {
      // PyTorch never reads this file, so any release's variants will do.
      const Spelling newest{.release = std::numeric_limits<int64_t>::max()};
      ArgumentWriter(json_.key("arg"), newest, *this).write(param.term);
    }
    json_.endObject();
  }
  json_.endArray();
}

void GraphWriter::writeBodies(WritePlan& plan, JsonWriter& json) {
  json.beginObject().key("calls").beginArray();
  // Writing a body may add calls.
  for (size_t i = 0; i < plan.mergedCalls.size(); ++i) {
    const Node& node = *plan.mergedCalls[i];
    const Graph& body = *node.body();
    const auto isBody = [](const Argument& argument) { return argument.passing == Passing::Body; };
    GraphWriter writer(plan, json, body);
    onBehalfOf(node, [&] {
      json.beginObject().member("op", node.op()).member("target", targetOfOp(plan.merged.callOf(node).op));
      json.key("params");
      writer.writeParams(node);
      json.key("body").beginObject().member("name", body.name());
      json.member("argument", std::find_if(node.arguments().begin(), node.arguments().end(), isBody)->name)
          .key("graph");
      writer.write(body.inputs());
      json.endObject().endObject();
    });
  }
  json.endArray().endObject();
}

}  // namespace graphmatch::pt2
