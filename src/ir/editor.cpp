#include "graphmatch/ir/editor.h"

#include "base/status.h"
#include "ir/edit_checks.h"
#include "ir/model_store.h"

namespace graphmatch {
namespace {

/// The node before which something goes at `position`.
const Node& successorAt(const Graph& graph, const Node* position) { return position ? *position : *graph.returnNode(); }

/// That `node` is a call or a placeholder of `graph`, and may leave its place.
absl::Status checkDetachable(const Graph& graph, const Node* node) {
  GM_RETURN_IF_ERROR(checkPartOf(graph, node));
  if (node == graph.returnNode()) return invalid("the return node cannot be moved or erased");
  return node->isCall() ? absl::OkStatus() : checkNotHeld(graph);
}

absl::Status checkOrderAfterMove(const Node& call, const Node& successor) {
  for (const Value* operand : call.operands()) GM_RETURN_IF_ERROR(checkDefinedBefore(*operand, successor));
  for (const Value* result : call.results()) {
    for (const Use* use : result->uses()) {
      if (precedes(use->user(), &successor))
        return invalid(quote(result->name()), " would be read before it is defined");
    }
  }
  return absl::OkStatus();
}

size_t valueCountOf(std::span<const Argument> arguments) {
  size_t count = 0;
  for (const Argument& argument : arguments) {
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (leaf.asValue()) ++count;
    });
  }
  return count;
}

ValueSpec withOwnType(ValueSpec spec, Model& model) {
  if (spec.type) spec.type = model.intern(*spec.type);
  return spec;
}

const Scope* ownScope(const Scope* scope, Model& model) {
  if (!scope) return nullptr;
  return model.intern(Scope{ownScope(scope->parent, model), scope->path, scope->className, scope->call});
}

}  // namespace

// Metadata is in the encoding of the format that read it, and is not copied with an origin.
const Origin* Editor::adopt(const Origin* origin) const {
  Model& model = graph_->model();
  if (!origin || model.store_->hasOrigin(origin)) return origin;
  return model.intern(Origin{.scope = ownScope(origin->scope, model), .sourceLine = origin->sourceLine});
}

absl::StatusOr<Node*> Editor::insert(const NodeSpec& spec, Node* position) const {
  GM_RETURN_IF_ERROR(checkNodeSpec(spec));
  GM_RETURN_IF_ERROR(checkPosition(*graph_, Node::Kind::Call, position));
  const CallSite site{.position = &successorAt(*graph_, position), .call = nullptr, .resultCount = spec.results.size()};
  GM_RETURN_IF_ERROR(checkArguments(spec.arguments, site));

  std::vector<ValueSpec> results;
  results.reserve(spec.results.size());
  for (const ValueSpec& result : spec.results) results.push_back(withOwnType(result, graph_->model()));
  NodeSpec own = spec;
  own.results = results;
  own.origin = adopt(spec.origin);
  Node* node = graph_->draft(own);
  graph_->insert(node, position);
  return node;
}

absl::StatusOr<Value*> Editor::addInput(const ValueSpec& spec, Role role, const Stored& stored, Node* position) const {
  if (role == Role::Result) return invalid("an input cannot have the role of a result");
  GM_RETURN_IF_ERROR(checkNotHeld(*graph_));
  GM_RETURN_IF_ERROR(checkValueSpec(spec));
  GM_RETURN_IF_ERROR(checkStored(stored));
  GM_RETURN_IF_ERROR(checkPosition(*graph_, Node::Kind::Placeholder, position));
  Value* input = graph_->draftInput(withOwnType(spec, graph_->model()), role, stored);
  graph_->insert(input->producer(), position);
  return input;
}

absl::StatusOr<Value*> Editor::addWeight(std::string_view name, const Tensor& tensor) const {
  GM_RETURN_IF_ERROR(checkNotHeld(*graph_));
  GM_RETURN_IF_ERROR(tensor.validate());
  return graph_->addWeight(name, tensor);
}

absl::Status Editor::createNode(std::string_view op, const std::vector<std::string>& inputs,
                                const std::vector<std::string>& outputs, const std::vector<Argument>& arguments) const {
  GM_RETURN_IF_ERROR(checkNotHeld(*graph_));
  GM_RETURN_IF_ERROR(checkNodeSpec({.op = op}));
  const CallSite site{.position = graph_->returnNode(),
                      .call = nullptr,
                      .resultCount = outputs.size(),
                      .earlierOperands = inputs.size()};
  GM_RETURN_IF_ERROR(checkArguments(arguments, site));
  return graph_->createNode(op, inputs, outputs, arguments);
}

absl::Status Editor::move(Node* node, Node* position) const {
  GM_RETURN_IF_ERROR(checkDetachable(*graph_, node));
  GM_RETURN_IF_ERROR(checkPosition(*graph_, node->kind(), position));
  if (node == position) return invalid(quote(node->label()), " cannot go before itself");
  if (node->isCall()) GM_RETURN_IF_ERROR(checkOrderAfterMove(*node, successorAt(*graph_, position)));
  graph_->move(node, position);
  return absl::OkStatus();
}

absl::Status Editor::erase(Node* node) const {
  GM_RETURN_IF_ERROR(checkDetachable(*graph_, node));
  for (const Value* result : node->results()) {
    if (result->useCount() == 0) continue;
    const Node* user = (*result->uses().begin())->user();
    if (user == graph_->returnNode()) return invalid(quote(result->name()), " is still an output");
    return invalid(quote(result->name()), " is still read by ", quote(user->label()));
  }
  graph_->erase(node);
  return absl::OkStatus();
}

absl::Status Editor::setOperand(Node* user, size_t index, Value* to) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, user));
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, to));
  if (index >= user->operands().size()) {
    return invalid("the index ", index, " is out of range: ", quote(user->label()), " has ",
                   counted(user->operands().size(), "operand"));
  }
  GM_RETURN_IF_ERROR(checkDefinedBefore(*to, *user));
  graph_->setOperand(user->use(index), to);
  return absl::OkStatus();
}

absl::Status Editor::replaceAllUses(Value* from, Value* to) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, from));
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, to));
  for (const Use* use : from->uses()) {
    if (const absl::Status fault = checkDefinedBefore(*to, *use->user()); !fault.ok())
      return invalid(messageOf(fault), ", by ", quote(use->user()->label()));
  }
  graph_->replaceAllUses(from, to);
  return absl::OkStatus();
}

absl::Status Editor::setArguments(Node* node, std::span<const Argument> arguments) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, node));
  if (node->kind() == Node::Kind::Placeholder)
    return invalid("the input ", quote(node->label()), " takes no arguments");
  GM_RETURN_IF_ERROR(
      checkArguments(arguments, {.position = node, .call = node, .resultCount = node->results().size()}));
  if (node == graph_->returnNode()) {
    const bool asMany =
        arguments.size() == node->arguments().size() && valueCountOf(arguments) == node->operands().size();
    if (!asMany) GM_RETURN_IF_ERROR(checkNotHeld(*graph_));
  }
  graph_->setArguments(node, arguments);
  return absl::OkStatus();
}

absl::Status Editor::setOutputs(std::span<Value* const> values) const {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (Value* value : values) {
    GM_RETURN_IF_ERROR(checkPartOf(*graph_, value));
    arguments.push_back(Argument::positional(value));
  }
  return setArguments(graph_->returnNode(), arguments);
}

absl::Status Editor::setName(Node* node, std::string_view name) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, node));
  graph_->setName(node, name);
  return absl::OkStatus();
}

absl::Status Editor::setName(Value* value, std::string_view name) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, value));
  graph_->setName(value, name);
  return absl::OkStatus();
}

absl::Status Editor::setType(Value* value, const Type& type) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, value));
  GM_RETURN_IF_ERROR(checkType(type));
  graph_->setType(value, type);
  return absl::OkStatus();
}

absl::Status Editor::setStored(Value* value, const Stored& stored) const {
  GM_RETURN_IF_ERROR(checkPartOf(*graph_, value));
  GM_RETURN_IF_ERROR(checkStored(stored));
  graph_->setStored(value, stored);
  return absl::OkStatus();
}

absl::Status Editor::addAsFunction() const {
  GM_RETURN_IF_ERROR(checkSpare(*graph_, nullptr));
  if (graph_->name().empty()) return invalid("a function needs a name");
  for (const Graph* function : graph_->model().functions()) {
    if (function->name() == graph_->name()) return invalid("there already is a function ", quote(graph_->name()));
  }
  graph_->model().addFunction(*graph_);
  return absl::OkStatus();
}

}  // namespace graphmatch
