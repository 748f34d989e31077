#include "frameworks/torch/write/definition_writer.h"

#include <absl/container/flat_hash_map.h>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/schema.h"
#include "ir/spelling.h"

namespace graphmatch::pt2 {
namespace {

std::string_view tagOf(Term::ListKind kind) {
  if (kind == Term::ListKind::Dict) return "dict";
  return kind == Term::ListKind::Complex ? "complex" : "list";
}

class DefinitionWriter {
 public:
  DefinitionWriter(const MergedOperators& operators, JsonWriter& json) : operators_(operators), json_(json) {}

  void writeGraph(const Graph& graph) {
    const std::vector<Value*> inputs = graph.inputs();
    number(inputs);
    json_.beginObject().member("inputs", inputs.size()).key("nodes").beginArray();
    for (const Node* node : graph.nodes()) writeNode(*node);
    json_.endArray().key("outputs").beginArray();
    for (const Argument& output : graph.returnNode()->arguments()) writeTerm(output.term);
    json_.endArray().member("single", returnsSingleTensor(graph)).endObject();
  }

 private:
  void number(std::span<Value* const> values) {
    for (const Value* value : values) numbers_.emplace(value, numbers_.size());
  }

  void writeNode(const Node& node) {
    if (node.op() == "higher_order.with_effects") fail("a merged operator cannot hold ", quote(node.label()));
    const ExactCall call = node.body() ? operators_.callOf(node) : resolveCall(node, node.graph().model().info());
    const bool hasSchema = !isHigherOrder(call.op) && !isPythonFunction(call.op);
    json_.beginObject().member("target", targetOf(node, call.op)).key("arguments").beginArray();
    for (const Argument& argument : call.arguments) {
      const bool isKeyword =
          argument.passing == Passing::Keyword || (argument.passing == Passing::Named && isHigherOrder(call.op));
      json_.beginArray().value(hasSchema || isKeyword ? argument.name : "");
      writeTerm(argument.term);
      json_.endArray();
    }
    json_.endArray().member("results", node.results().size()).endObject();
    number(node.results());
  }

  void writeTerm(const Term& term) {
    switch (term.kind()) {
      case Term::Kind::None: json_.null(); break;
      case Term::Kind::Bool: json_.value(term.asBool()); break;
      case Term::Kind::Int: json_.value(term.asInt()); break;
      case Term::Kind::String: json_.value(term.text()); break;
      case Term::Kind::Value: writeTagged("value", numbers_.at(term.asValue())); break;
      case Term::Kind::Float: writeTagged("float", formatDouble(term.asFloat())); break;
      case Term::Kind::Enum: writeEnumerator(term); break;
      case Term::Kind::List: writeList(term); break;
      case Term::Kind::Graph:
        DefinitionWriter(operators_, json_.beginObject().key("graph")).writeGraph(*term.asGraph());
        json_.endObject();
        break;
      default: fail("a merged operator cannot hold the argument ", printable(spell(term)));
    }
  }

  void writeEnumerator(const Term& term) {
    switch (term.enumKind()) {
      case Term::EnumKind::Device: return writeTagged("device", term.text());
      case Term::EnumKind::Operator: return writeTagged("operator", targetOfOp(term.text()));
      case Term::EnumKind::DType:
        return writeTagged("enum", longNameOf(dtypeNamed(term.text()).value_or(DType::Unknown)));
      default: return writeTagged("enum", term.text());
    }
  }

  void writeList(const Term& term) {
    json_.beginObject().key(tagOf(term.listKind())).beginArray();
    for (const Term& item : term.items()) writeTerm(item);
    json_.endArray().endObject();
  }

  template <typename T>
  void writeTagged(std::string_view tag, const T& content) {
    json_.beginObject().member(tag, content).endObject();
  }

  const MergedOperators& operators_;
  JsonWriter& json_;
  absl::flat_hash_map<const Value*, size_t> numbers_;
};

}  // namespace

void writeDefinition(JsonWriter& json, const Graph& body, const MergedOperators& operators) {
  DefinitionWriter(operators, json).writeGraph(body);
}

}  // namespace graphmatch::pt2
