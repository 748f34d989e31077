#include "graphmatch/ir/graph.h"

#include <limits>

#include "base/status.h"
#include "graphmatch/ir/model.h"
#include "ir/model_store.h"
#include "ir/name_index.h"
#include "ir/node_list.h"

namespace graphmatch {

Graph::Graph(Model& model)
    : model_(&model), calls_(std::make_unique<NodeList>()), placeholders_(std::make_unique<NodeList>()) {}

Graph::Graph(Model& model, std::string_view name, std::string_view source) : Graph(model) {
  name_ = name;
  source_ = source;
  return_ = allocateNode(Node::Kind::Return, {.op = "return"});
  return_->order_ = std::numeric_limits<uint64_t>::max();
  return_->attached_ = true;
}

Graph::Graph() : Graph(*new Model(this), {}, {}) { ownModel_.reset(model_); }

Graph::~Graph() = default;

LinkedRange<Node> Graph::nodes() const { return LinkedRange<Node>(calls_->first()); }
Node* Graph::firstNode() const { return calls_->first(); }
Node* Graph::lastNode() const { return calls_->last(); }
size_t Graph::size() const { return calls_->size(); }

std::vector<Value*> Graph::inputs() const {
  std::vector<Value*> values;
  values.reserve(placeholders_->size());
  for (const Node* placeholder : LinkedRange<Node>(placeholders_->first())) values.push_back(placeholder->result());
  return values;
}

Node* Graph::allocateNode(Node::Kind kind, const NodeSpec& spec) {
  ModelStore& store = *model_->store_;
  Node* node = new (store.arena.allocate<Node>()) Node;
  node->graph_ = this;
  node->kind_ = kind;
  node->id_ = static_cast<uint32_t>(store.nodes.size());
  store.nodes.push_back(node);
  node->opId_ = store.opId(spec.op);
  node->op_ = store.ops[node->opId_];
  node->rule_ = store.intern(spec.rule);
  node->origin_ = spec.origin ? spec.origin : &ModelStore::kNoOrigin;
  node->source_ = spec.source;
  node->form_ = spec.form == ResultForm::Single && spec.results.size() != 1 ? ResultForm::Tuple : spec.form;
  if (!spec.resultTree.isNone())
    node->resultTree_ = new (store.arena.allocate<Term>()) Term(store.copy(spec.resultTree));
  node->results_ = store.arena.allocate<Value*>(spec.results.size());
  for (const ValueSpec& result : spec.results) {
    auto* value = new (store.arena.allocate<Value>()) Value;
    value->producer_ = node;
    value->id_ = static_cast<uint32_t>(store.values.size());
    store.values.push_back(value);
    value->index_ = node->resultCount_;
    value->name_ = store.copyName(result.name);
    value->type_ = result.type ? result.type : store.unknownType();
    value->stored_ = &ModelStore::kNothingStored;
    value->source_ = result.source;
    node->results_[node->resultCount_++] = value;
  }
  storeArguments(node, spec.arguments);
  node->name_ = store.copyName(spec.name);
  return node;
}

void Graph::storeArguments(Node* node, std::span<const Argument> arguments) {
  ModelStore& store = *model_->store_;
  const std::span<Argument> own = store.arena.copy(arguments);
  size_t operandCount = 0;
  node->hasSubgraphs_ = false;
  for (Argument& argument : own) {
    argument.name = *store.intern(argument.name);
    argument.term = store.copy(argument.term);
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (leaf.is(Term::Kind::Value)) ++operandCount;
      if (leaf.is(Term::Kind::Graph)) node->hasSubgraphs_ = true;
    });
  }
  node->arguments_ = own.data();
  node->argumentCount_ = static_cast<uint32_t>(own.size());
  indexOperands(node, operandCount);
}

// Lists the `count` values among the node's arguments, each with a use that is not linked yet.
void Graph::indexOperands(Node* node, size_t count) {
  Arena& arena = model_->store_->arena;
  node->operands_ = arena.allocate<Value*>(count);
  node->uses_ = arena.allocate<Use>(count);
  node->operandCount_ = 0;
  for (const Argument& argument : node->arguments()) {
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (!leaf.is(Term::Kind::Value)) return;
      new (node->uses_ + node->operandCount_) Use(node, const_cast<Term*>(&leaf));
      node->operands_[node->operandCount_++] = leaf.asValue();
    });
  }
}

Node* Graph::draft(const NodeSpec& spec) { return allocateNode(Node::Kind::Call, spec); }

Value* Graph::draftInput(const ValueSpec& spec, Role role, const Stored& stored) {
  GM_CHECK(role != Role::Result);
  Value* value = allocateNode(Node::Kind::Placeholder, {.op = "placeholder", .results = {&spec, 1}})->result();
  value->role_ = role;
  value->stored_ = model_->store_->copy(stored);
  return value;
}

NodeList& Graph::listOf(const Node* node) const {
  GM_CHECK(node->graph_ == this && node != return_);
  return node->isCall() ? *calls_ : *placeholders_;
}

void Graph::insert(Node* draft, Node* position) {
  if (position == return_) position = nullptr;
  GM_CHECK(!draft->attached() && (!position || (position->attached() && &listOf(position) == &listOf(draft))));
  listOf(draft).insert(draft, position);
  draft->attached_ = true;
  ++model_->store_->callCounts[draft->opId_];
  link(draft);
  if (names_) names_->add(*draft);
  touch(nullptr);
}

Node* Graph::append(const NodeSpec& spec) {
  Node* node = draft(spec);
  insert(node);
  return node;
}

Value* Graph::addInput(const ValueSpec& spec, Role role, const Stored& stored) {
  Value* value = draftInput(spec, role, stored);
  insert(value->producer());
  return value;
}

Value* Graph::addWeight(std::string_view name, const Tensor& tensor) {
  const std::string_view fresh = model_->freshName(name);
  return addInput({fresh, model_->intern(tensor.type())}, Role::Parameter, {fresh, &tensor, true});
}

void Graph::move(Node* node, Node* position) {
  GM_CHECK(node->attached() && node != position);
  listOf(node).remove(node);
  listOf(node).insert(node, position == return_ ? nullptr : position);
  touch(nullptr);
}

void Graph::erase(Node* node) {
  GM_CHECK(node->attached());
  for (const Value* result : node->results()) GM_CHECK(result->useCount() == 0);
  listOf(node).remove(node);
  unlink(node);
  node->attached_ = false;
  --model_->store_->callCounts[node->opId_];
  names_.reset();
  touch(nullptr);
}

void Graph::link(Node* node) {
  for (size_t i = 0; i < node->operandCount_; ++i) link(node->use(i));
  for (Graph* nested : node->subgraphs()) nested->owner_ = node;
}

void Graph::unlink(Node* node) {
  for (size_t i = 0; i < node->operandCount_; ++i) unlink(node->use(i));
}

void Graph::link(Use& use) {
  Value* value = use.value();
  use.previous_ = nullptr;
  use.next_ = value->firstUse_;
  if (use.next_) use.next_->previous_ = &use;
  value->firstUse_ = &use;
  ++value->useCount_;
}

void Graph::unlink(Use& use) {
  Value* value = use.value();
  (use.previous_ ? use.previous_->next_ : value->firstUse_) = use.next_;
  if (use.next_) use.next_->previous_ = use.previous_;
  --value->useCount_;
}

void Graph::setOperand(Use& use, Value* to) {
  Node* user = use.user();
  if (use.value() == to) return;
  if (user->attached()) unlink(use);
  *use.slot_ = Term::value(to).withWire(use.slot_->wire());
  user->operands_[use.index()] = to;
  if (!user->attached()) return;
  link(use);
  touch(user);
}

void Graph::replaceAllUses(Value* from, Value* to) {
  for (Use* use : from->uses()) setOperand(*use, to);
}

void Graph::setArguments(Node* node, std::span<const Argument> arguments) {
  if (!node->attached()) return storeArguments(node, arguments);
  unlink(node);
  storeArguments(node, arguments);
  link(node);
  touch(node);
  if (node == return_) outputsSet_ = true;
}

void Graph::setOutputs(std::span<Value* const> values) {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (Value* value : values) arguments.push_back(Argument::positional(value));
  setArguments(return_, arguments);
}

void Graph::setName(Value* value, std::string_view name) {
  if (value->name_ == name) return;
  value->name_ = model_->store_->copyName(name);
  value->edited_ = true;
  names_.reset();
  touch(value->producer());
  for (const Use* use : value->uses()) touch(use->user());
}

void Graph::setName(Node* node, std::string_view name) {
  node->name_ = model_->store_->copyName(name);
  touch(node);
}

void Graph::setType(Value* value, const Type& type) {
  value->type_ = model_->intern(type);
  value->edited_ = true;
  if (value->producer()->attached()) touch(nullptr);
}

void Graph::setStored(Value* value, const Stored& stored) {
  value->stored_ = model_->store_->copy(stored);
  value->edited_ = true;
  if (value->producer()->attached()) touch(nullptr);
}

void Graph::touch(Node* node) {
  if (node) node->edited_ = true;
  if (node && !node->attached()) return;
  edited_ = true;
  if (owner_) owner_->graph().touch(owner_);
}

void Graph::markUnedited() {
  edited_ = false;
  return_->edited_ = false;
  for (const NodeList* list : {placeholders_.get(), calls_.get()}) {
    for (Node* node : LinkedRange<Node>(list->first())) {
      node->edited_ = false;
      for (Value* result : node->results()) result->edited_ = false;
    }
  }
}

std::vector<Graph*> graphsWithin(const Graph& graph, bool withBodies) {
  std::vector<Graph*> graphs = {&graph.returnNode()->graph()};
  for (size_t i = 0; i < graphs.size(); ++i) {
    for (const Node* node : graphs[i]->nodes()) {
      if (!node->hasSubgraphs() || (!withBodies && node->body())) continue;
      for (Graph* nested : node->subgraphs()) graphs.push_back(nested);
    }
  }
  return graphs;
}

}  // namespace graphmatch
