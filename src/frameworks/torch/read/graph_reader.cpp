#include "frameworks/torch/read/graph_reader.h"

#include <algorithm>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/tensor_literal.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

Type typeOfLiteral(const Term& literal) {
  switch (literal.kind()) {
    case Term::Kind::None: return {.kind = Type::Kind::None};
    case Term::Kind::Int: return {.kind = Type::Kind::Int, .scalar = literal.asInt()};
    case Term::Kind::Bool: return {.kind = Type::Kind::Bool, .scalar = literal.asInt()};
    case Term::Kind::Float: return {.kind = Type::Kind::Float};
    case Term::Kind::String: return {.kind = Type::Kind::Other, .description = "str"};
    default: return {};
  }
}

Passing passingOf(Json input, std::string_view name) {
  const std::string_view kind = input["kind"].raw();
  if (kind == "1" || name.empty()) return Passing::Positional;
  return kind == "2" ? Passing::Keyword : Passing::Named;
}

void forgetPlaceholderLayouts(const Annotations& annotations, std::vector<ValueSpec>& results, Model& model) {
  const auto edit = [&](const std::vector<int64_t>& positions, void (*forget)(Type&)) {
    for (const int64_t position : positions) {
      if (position < 0 || position >= std::ssize(results) || !results[position].type) continue;
      Type type = *results[position].type;
      forget(type);
      results[position].type = model.intern(type);
    }
  };
  edit(annotations.unknownStrides, [](Type& type) { type.strides.reset(); });
  edit(annotations.unknownOffsets, [](Type& type) { type.storageOffset = Dim(); });
}

}  // namespace

GraphReader::GraphReader(ReadState& state, Graph& graph, Json json, int depth)
    : state_(state), graph_(graph), json_(json), depth_(depth), arguments_(*this, state.unknowns) {
  if (depth > limits::kGraphNesting)
    failWith(overLimit("graphs nest more than ", limits::kGraphNesting, " levels deep"));
  state.unknowns.checkFields(json, "graph field",
                             {"inputs", "outputs", "nodes", "tensor_values", "sym_int_values", "sym_bool_values",
                              "sym_float_values", "custom_obj_values", "is_single_tensor_return"});
  for (const ValueTable& table : kValueTables) {
    const Json entries = json[table.name];
    slots_.reserve(slots_.size() + entries.size());
    for (const Json entry : entries) slots_[entry.key()] = {&table, entry};
  }
}

Value* GraphReader::valueNamed(std::string_view name) const {
  const auto found = slots_.find(name);
  return found == slots_.end() ? nullptr : found->second.value;
}

void GraphReader::define(Value* value) {
  if (value->name().empty()) return;
  Value*& defined = slots_[value->name()].value;
  if (defined) failCorrupt("the graph defines ", quote(value->name()), " twice");
  defined = value;
}

ValueSpec GraphReader::describeName(std::string_view name, Type::Kind kind) {
  const auto found = slots_.find(name);
  if (found == slots_.end() || !found->second.table) return {name, state_.model.intern(Type{.kind = kind})};
  const Slot& slot = found->second;
  return {name, state_.types.read(*slot.table, slot.entry), slot.entry.raw()};
}

std::optional<ValueSpec> GraphReader::describe(Element element, Json payload) {
  const auto named = [&](Json name, Type::Kind kind) {
    return name ? std::optional(describeName(name.text(), kind)) : std::nullopt;
  };
  switch (element) {
    case Element::Tensor: return named(payload.required("name"), Type::Kind::Tensor);
    case Element::Object: return named(payload.required("name"), Type::Kind::Other);
    case Element::OptionalTensor: return named(payload["as_tensor"]["name"], Type::Kind::Tensor);
    case Element::SymInt: return named(payload["as_name"], Type::Kind::Int);
    case Element::SymFloat: return named(payload["as_name"], Type::Kind::Float);
    case Element::SymBool: return named(payload["as_name"], Type::Kind::Bool);
    default: return std::nullopt;
  }
}

std::optional<ValueSpec> GraphReader::describeInput(Json input) {
  const Json member = input.choice();
  const Variant* variant = variantOf(member);
  if (variant) return variant->depth == 0 ? describe(variant->element, member) : std::nullopt;
  state_.unknowns.report("argument kind", member.key());
  const std::vector<Json> names = possibleNamesIn(input);
  return names.size() == 1 ? std::optional(describeName(names[0].text(), Type::Kind::Unknown)) : std::nullopt;
}

Value* GraphReader::addInput(const ValueSpec& spec, Role role, const Stored& stored) {
  ++inputCount_;
  Value* value = graph_.addInput(spec, role, stored);
  define(value);
  return value;
}

Value* GraphReader::addLiteralInput(Json input, std::string_view name) {
  const Term literal = arguments_.read(input);
  forEachLeaf(literal, [](const Term& leaf) {
    if (leaf.asValue() || leaf.asGraph()) failCorrupt("an input of a graph is neither a value nor a literal");
  });
  const std::string own = name.empty() ? cat("arg", inputCount_) : std::string(name);
  ++inputCount_;
  return graph_.addInput({own, state_.model.intern(typeOfLiteral(literal))}, Role::Literal, {.literal = literal});
}

Graph& GraphReader::readNested(std::string_view name, Json json) {
  Graph& graph = state_.model.createGraph(name, json.raw());
  GraphReader reader(state_, graph, json, depth_ + 1);
  for (const Json input : json.required("inputs").array()) {
    if (const std::optional<ValueSpec> spec = reader.describeInput(input)) {
      reader.addInput(*spec, Role::Input);
    } else {
      reader.addLiteralInput(input, "");
    }
  }
  reader.readNodes();
  reader.readOutputs();
  return graph;
}

void GraphReader::readNodes() {
  const Json nodes = json_.required("nodes").array();
  state_.totals.nodes += nodes.size();
  if (state_.totals.nodes > limits::kNodes) failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
  for (Json::Iterator next = nodes.begin(); next != nodes.end();) {
    const Json node = *next;
    ++next;
    if (next != nodes.end()) (*next).prefetch();
    readNode(node);
  }
  recordGraph();
}

void GraphReader::readNode(Json node) {
  state_.unknowns.checkFields(node, "node field",
                              {"target", "inputs", "outputs", "metadata", "is_hop_single_tensor_return", "name"});
  const Json target = node.required("target");
  const Json metadata = node["metadata"];
  const Json name = node["name"];
  const std::string op = opOfTarget(target.text());
  const Annotations annotations = readAnnotations(metadata);
  state_.envelope.spelling.nodeNames |= name.exists();

  readArguments(node.required("inputs"));
  const ResultForm form = readResults(node, op);
  forgetPlaceholderLayouts(annotations, parts_.results, state_.model);
  const bool holdsLists = form == ResultForm::Tuple && std::any_of(parts_.tree.begin(), parts_.tree.end(),
                                                                   [](Term item) { return item.is(Term::Kind::List); });
  const std::optional<std::string_view> mergedOp = restoreBody(annotations.body, target);
  const Node* added = graph_.append({.op = mergedOp.value_or(op),
                                     .name = name.textOr(""),
                                     .arguments = parts_.arguments,
                                     .results = parts_.results,
                                     .form = form,
                                     .resultTree = holdsLists ? Term::list(parts_.tree) : Term(),
                                     .origin = state_.origins.read(metadata),
                                     .rule = annotations.rule,
                                     .source = node.raw()});
  for (Value* result : added->results()) define(result);
  const Graph* body = added->body();
  if (body &&
      (body->inputs().size() != added->operands().size() || body->outputs().size() != added->results().size())) {
    failCorrupt("the body of ", quote(added->label()), " does not fit its call");
  }
}

void GraphReader::readArguments(Json inputs) {
  parts_.arguments.clear();
  for (const Json input : inputs.array()) {
    state_.unknowns.checkFields(input, "argument field", {"name", "arg", "kind"});
    const std::string_view name = input["name"].textOr("");
    parts_.arguments.push_back({name, passingOf(input, name), arguments_.read(input.required("arg"))});
  }
}

ResultForm GraphReader::readResults(Json node, std::string_view op) {
  parts_.results.clear();
  parts_.tree.clear();
  for (const Json output : node.required("outputs").array()) parts_.tree.push_back(readResult(output));
  if (parts_.tree.size() != 1) return ResultForm::Tuple;
  if (parts_.tree[0].is(Term::Kind::List)) return ResultForm::List;
  const bool isOneTuple = isHigherOrder(op) && state_.envelope.spelling.flagsSingleResults() &&
                          node["is_hop_single_tensor_return"].raw() != "true" && !parts_.results[0].name.empty();
  return isOneTuple ? ResultForm::Tuple : ResultForm::Single;
}

Term GraphReader::readResult(Json output) {
  const Json member = output.choice();
  if (const Variant* variant = variantOf(member)) return addResults(variant->element, variant->depth, member);
  state_.unknowns.report("result kind", member.key());
  std::vector<Term> leaves;
  for (const Json name : possibleNamesIn(output)) {
    leaves.push_back(addResult(describeName(name.text(), Type::Kind::Unknown)));
  }
  return leaves.size() == 1 ? leaves[0] : Term::list(scratch_.copy(std::span<const Term>(leaves)));
}

Term GraphReader::addResults(Element element, int depth, Json payload) {
  if (depth > 0) {
    std::vector<Term> items;
    for (const Json item : payload.array()) items.push_back(addResults(element, depth - 1, item));
    return Term::list(scratch_.copy(std::span<const Term>(items)));
  }
  if (const std::optional<ValueSpec> spec = describe(element, payload)) return addResult(*spec);
  const bool isNone = element == Element::None || element == Element::OptionalTensor;
  return addResult({.type = isNone ? state_.model.intern(Type{.kind = Type::Kind::None}) : nullptr});
}

Term GraphReader::addResult(const ValueSpec& spec) {
  parts_.results.push_back(spec);
  return Term::integer(std::ssize(parts_.results) - 1);
}

/// Turns the arguments of a call back into those of the merged operator that it was written for, and returns its op.
std::optional<std::string_view> GraphReader::restoreBody(std::optional<int64_t> position, Json target) {
  if (!position || *position < 0 || *position >= std::ssize(state_.bodies)) return std::nullopt;
  if (state_.bodies[*position]["target"].textOr("") != target.text()) return std::nullopt;
  const Json merged = std::exchange(state_.bodies[*position], Json());
  std::erase_if(parts_.arguments, [](const Argument& argument) { return !argument.term.asValue(); });
  for (Argument& operand : parts_.arguments) operand = Argument::positional(operand.term);
  for (const Json param : merged["params"]) {
    const std::string_view name = param.required("name").text();
    const Term term = param["tensor"] ? Term::tensor(params_.emplace_back(readTensorLiteral(param["tensor"])))
                                      : arguments_.read(param.required("arg"));
    parts_.arguments.push_back({name, name.empty() ? Passing::Positional : Passing::Keyword, term});
  }
  const Json body = merged.required("body");
  Graph& graph = readNested(body.required("name").text(), body.required("graph"));
  parts_.arguments.push_back({body["argument"].textOr(""), Passing::Body, Term::graph(graph)});
  return merged.required("op").text();
}

void GraphReader::readOutputs(std::span<const std::string> roles) {
  std::vector<Argument> outputs;
  for (const Json output : json_.required("outputs").array()) {
    const std::string_view role = outputs.size() < roles.size() ? std::string_view(roles[outputs.size()]) : "";
    outputs.push_back({role, Passing::Positional, arguments_.read(output)});
  }
  graph_.setArguments(graph_.returnNode(), outputs);
  if (graph_.returnNode()->hasSubgraphs()) failCorrupt("a graph returns a graph");
}

void GraphReader::recordGraph() {
  GraphRecord& record = depth_ == 0 ? state_.envelope.main : state_.envelope.nested[graph_.source().data()];
  record.json = json_;
  for (const auto& [name, slot] : slots_) {
    if (!slot.value) record.unclaimed.emplace_back(slot.table, slot.entry);
  }
  std::sort(record.unclaimed.begin(), record.unclaimed.end(),
            [](const auto& a, const auto& b) { return a.second.raw().data() < b.second.raw().data(); });
}

}  // namespace graphmatch::pt2
