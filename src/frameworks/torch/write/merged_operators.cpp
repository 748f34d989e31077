#include "frameworks/torch/write/merged_operators.h"

#include <algorithm>
#include <charconv>

#include <absl/container/flat_hash_map.h>

#include "base/embedded.h"
#include "codecs/json/writer.h"
#include "dialect/operator_names.h"
#include "frameworks/torch/archive/envelope.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/argument_writer.h"
#include "frameworks/torch/write/graph_names.h"
#include "ir/spelling.h"

namespace graphmatch {

/// The text of ops_module.py.
std::span<const EmbeddedFile> pt2OperatorModule();

namespace pt2 {
namespace {

constexpr std::string_view kSlot = "DEFINITIONS: list[str] = [";

/// The lines of a module's definitions, each with the line break before it.
std::string_view definitionLines(std::string_view module) {
  const size_t slot = module.find(kSlot);
  if (slot == std::string_view::npos) return {};
  const std::string_view rest = module.substr(slot + kSlot.size());
  const size_t end = rest.find("\n]");
  return end == std::string_view::npos ? std::string_view() : rest.substr(0, end);
}

/// The namespace and the name of the custom operator.
std::string customOpName(std::string_view op) {
  const size_t dot = op.rfind('.');
  const std::string space = dot == std::string_view::npos ? "graphmatch" : legalName(op.substr(0, dot));
  if (space == "aten" || space == "prim" || space == "prims" || space == "higher_order" || space == "_operator") {
    fail("the namespace ", quote(space), " is PyTorch's own; give the merged operator another name");
  }
  std::string name = legalName(op.substr(dot + 1));
  if (name == "name") name += "_1";  // An attribute of every namespace in torch.ops.
  return cat(space, '.', name);
}

/// FNV-1a, which is the same in every run.
std::string digestOf(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  char digits[16];
  return {digits, std::to_chars(std::begin(digits), std::end(digits), hash, 16).ptr};
}

std::string_view schemaTypeOf(const Value& value) {
  switch (value.role() == Role::Token ? Type::Kind::Other : value.type().kind) {
    case Type::Kind::Tensor: return "Tensor";
    case Type::Kind::Int: return "SymInt";
    case Type::Kind::Float:
    case Type::Kind::Bool: return "Scalar";
    default:
      fail("a custom operator takes and gives only tensors and numbers, and ", quote(value.name()), " is neither");
  }
}

/// The type under which a param appears in the schema; empty if it is kept only beside the body.
std::string schemaTypeOf(const Argument& param, const Spelling& spelling) {
  const bool isPlainName = isLegalName(param.name) && !param.name.starts_with("operand");
  const Variant* variant = isPlainName ? variantFor(param.term.withWire(0), spelling) : nullptr;
  if (!variant || variant->depth > 1) return {};
  const std::string_view brackets = variant->depth == 1 ? "[]" : "";
  switch (variant->element) {
    case Element::Int: return cat("int", brackets);
    case Element::Float: return cat("float", brackets);
    case Element::Bool: return cat("bool", brackets);
    case Element::String: return cat("str", brackets);
    default: return {};
  }
}

}  // namespace

/// Writes a body as the data that ops_module.py interprets. Values are numbered, and types and origins left out.
class MergedOperators::DefinitionWriter {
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
    const ExactCall call = node.body() ? operators_.callOf(node) : resolveCall(node, operators_.model_.info());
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
    const Term::ListKind kind = term.listKind();
    json_.beginObject().key(kind == Term::ListKind::Dict      ? "dict"
                            : kind == Term::ListKind::Complex ? "complex"
                                                              : "list");
    json_.beginArray();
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

MergedOperators::MergedOperators(const Model& model) : model_(model) {
  // Owners come before their nested graphs, and a definition needs those inside it.
  const std::vector<Graph*> graphs = graphsWithin(model.graph());
  for (size_t i = graphs.size(); i-- > 1;) {
    const Node* owner = graphs[i]->owner();
    if (owner->body() == graphs[i]) onBehalfOf(*owner, [&] { define(*owner); });
  }
}

void MergedOperators::define(const Node& node) {
  const Spelling& spelling = model_.envelope<Pt2Envelope>()->spelling;
  const auto typeOf = [](const Value* value) { return schemaTypeOf(*value); };
  const std::string name = customOpName(node.op());
  ExactCall call;
  StringOutput text;
  JsonWriter json(text, {.asciiOnly = true});
  json.beginObject().member("name", name).key("operands").beginArray();
  for (Value* operand : node.operands()) {
    const size_t position = call.arguments.size();
    if (position == operandNames_.size()) operandNames_.push_back(cat("operand", position));
    call.arguments.push_back({operandNames_[position], Passing::Positional, Term::value(operand)});
    json.value(typeOf(operand));
  }
  json.endArray().key("params").beginObject();
  ViewSet seen;
  for (const Argument& param : node.arguments()) {
    const std::string type = isParam(param) ? schemaTypeOf(param, spelling) : "";
    if (type.empty() || !seen.insert(param.name).second) continue;
    call.arguments.push_back({param.name, Passing::Keyword, param.term.withWire(0)});
    json.member(param.name, type);
  }
  json.endObject().key("results").beginArray();
  for (const Value* result : node.results()) json.value(typeOf(result));
  DefinitionWriter(*this, json.endArray().key("body")).writeGraph(*node.body());

  const std::string content = text.take();
  const std::string overload = cat(kBodyOverloadPrefix, digestOf(content));
  call.op = cat(name, '.', overload);
  if (definedOps_.insert(call.op).second) definitions_.push_back(cat(content, R"(,"overload":")", overload, "\"}"));
  calls_.emplace(&node, std::move(call));
}

std::string pythonModule(const std::vector<std::string>& definitions) {
  const std::string_view module = pt2OperatorModule().front().text;
  const size_t slot = module.find(kSlot) + kSlot.size();
  std::string text(module.substr(0, slot));
  // The definitions are ASCII, and a JSON string of ASCII is also a Python string.
  ViewSet seen;
  for (const std::string& definition : definitions) {
    if (seen.insert(definition).second) append(text, "\n    ", jsonString(definition), ',');
  }
  return cat(text, '\n', module.substr(slot));
}

std::string withDefinitionsOf(std::string_view module, std::string_view earlier) {
  const std::string_view own = definitionLines(module);
  const std::vector<std::string_view> ownLines = split(own, '\n');
  ViewSet seen(ownLines.begin(), ownLines.end());
  const size_t end = module.find(kSlot) + kSlot.size() + own.size();
  std::string text(module.substr(0, end));
  for (const std::string_view line : split(definitionLines(earlier), '\n')) {
    if (seen.insert(line).second) append(text, '\n', line);
  }
  return cat(text, module.substr(end));
}

bool isParam(const Argument& argument) {
  bool literal = true;
  forEachLeaf(argument.term, [&](const Term& leaf) { literal = literal && !leaf.asValue() && !leaf.asGraph(); });
  return literal;
}

}  // namespace pt2
}  // namespace graphmatch
