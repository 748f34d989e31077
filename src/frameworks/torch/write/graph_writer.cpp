#include "frameworks/torch/write/graph_writer.h"

#include <algorithm>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/node_writer.h"

namespace graphmatch::pt2 {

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
  NodeWriter nodes(plan_, json_, names_, arguments_);
  for (const Node* node : graph_.nodes()) onBehalfOf(*node, [&] { nodes.write(*node); });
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
  if (const auto unknown = unknownInputs_.find(input.name()); unknown != unknownInputs_.end()) {
    const Respelling name{possibleNamesIn(unknown->second).front(), nameOf(&input)};
    json_.raw(respelt(unknown->second, {&name, 1}));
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

}  // namespace graphmatch::pt2
