#include "frameworks/torch/write/merged_operators.h"

#include <charconv>

#include "codecs/json/writer.h"
#include "dialect/operator_names.h"
#include "frameworks/torch/archive/envelope.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/argument_writer.h"
#include "frameworks/torch/write/definition_writer.h"
#include "frameworks/torch/write/graph_names.h"

namespace graphmatch::pt2 {
namespace {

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

  const std::string name = customOpName(node.op());
  ExactCall call;
  StringOutput text;
  JsonWriter json(text, {.asciiOnly = true});
  json.beginObject().member("name", name).key("operands").beginArray();
  for (Value* operand : node.operands()) {
    const size_t position = call.arguments.size();
    if (position == operandNames_.size()) operandNames_.push_back(cat("operand", position));
    call.arguments.push_back({operandNames_[position], Passing::Positional, Term::value(operand)});
    json.value(schemaTypeOf(*operand));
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
  for (const Value* result : node.results()) json.value(schemaTypeOf(*result));
  json.endArray().key("body");
  writeDefinition(json, *node.body(), *this);

  // The object is still open: its last member, the overload, is a hash of the others.
  const std::string content = text.take();
  const std::string overload = cat(kBodyOverloadPrefix, digestOf(content));
  call.op = cat(name, '.', overload);
  if (definedOps_.insert(call.op).second) definitions_.push_back(cat(content, R"(,"overload":")", overload, "\"}"));
  calls_.emplace(&node, std::move(call));
}

bool isParam(const Argument& argument) {
  bool literal = true;
  forEachLeaf(argument.term, [&](const Term& leaf) { literal = literal && !leaf.asValue() && !leaf.asGraph(); });
  return literal;
}

}  // namespace graphmatch::pt2
