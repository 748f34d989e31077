// Model::clone. It copies the structure field by field and by id, erased nodes too, so that nothing can tell a clone
// from its original. To copy some nodes into a graph, see Cloner.
#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "graphmatch/ir/model.h"
#include "ir/model_store.h"
#include "ir/node_list.h"

namespace graphmatch {

class ModelCloner {
 public:
  explicit ModelCloner(const Model& original)
      : original_(original), clone_(new Model(original.store_->fork())), store_(*clone_->store_) {}

  std::unique_ptr<Model> run() {
    const ModelStore& from = *original_.store_;
    copyEach(from.nodes, store_.nodes);
    copyEach(from.values, store_.values);
    copyGraph(original_.graph());  // One that stands alone is not in the store.
    for (const std::unique_ptr<Graph>& graph : from.graphs) {
      if (graph.get() != &original_.graph()) copyGraph(*graph);
    }
    for (Node* node : store_.nodes) redirect(*node);
    for (Value* value : store_.values) redirect(*value);
    clone_->main_ = twinOf(original_.main_);
    for (const Graph* function : original_.functions_) clone_->functions_.push_back(twinOf(function));
    clone_->envelope_ = original_.envelope_;
    clone_->info_ = original_.info_;
    return std::move(clone_);
  }

 private:
  /// The copies still point into the original.
  template <typename Item>
  void copyEach(const std::vector<Item*>& originals, std::vector<Item*>& copies) {
    copies.reserve(originals.size());
    for (const Item* item : originals) copies.push_back(new (store_.arena.allocate<Item>()) Item(*item));
  }

  Node* twinOf(const Node* node) const {
    if (!node) return nullptr;
    GM_CHECK(original_.nodeWithId(node->id()) == node);
    return store_.nodes[node->id()];
  }

  Value* twinOf(const Value* value) const {
    GM_CHECK(original_.valueWithId(value->id()) == value);
    return store_.values[value->id()];
  }

  Graph* twinOf(const Graph* graph) const {
    const auto found = graphs_.find(graph);
    GM_CHECK(found != graphs_.end());
    return found->second;
  }

  Term twinOf(const Term& term) {
    if (term.asValue()) return Term::value(twinOf(term.asValue())).withWire(term.wire());
    if (term.asGraph()) return Term::graph(*twinOf(term.asGraph())).withWire(term.wire());
    if (!term.is(Term::Kind::List)) return term;
    const std::span<Term> items = store_.arena.copy(term.items());
    for (Term& item : items) item = twinOf(item);
    return Term::list(items, term.listKind()).withWire(term.wire());
  }

  void copyGraph(const Graph& graph) {
    Graph& twin = *store_.graphs.emplace_back(new Graph(*clone_));
    graphs_[&graph] = &twin;
    copyList(*graph.calls_, *twin.calls_);
    copyList(*graph.placeholders_, *twin.placeholders_);
    twin.return_ = twinOf(graph.return_);
    twin.owner_ = twinOf(graph.owner_);
    twin.name_ = graph.name_;
    twin.source_ = graph.source_;
    twin.edited_ = graph.edited_;
    twin.outputsSet_ = graph.outputsSet_;
  }

  void copyList(const NodeList& list, NodeList& twin) const {
    twin.first_ = twinOf(list.first_);
    twin.last_ = twinOf(list.last_);
    twin.size_ = list.size_;
  }

  void redirect(Node& node) {
    node.graph_ = twinOf(node.graph_);
    node.previous_ = twinOf(node.previous_);
    node.next_ = twinOf(node.next_);
    const std::span<Value*> results = store_.arena.copy(node.results());
    for (Value*& result : results) result = twinOf(result);
    node.results_ = results.data();
    if (node.resultTree_) node.resultTree_ = new (store_.arena.allocate<Term>()) Term(twinOf(*node.resultTree_));
    const std::span<Argument> arguments = store_.arena.copy(node.arguments());
    for (Argument& argument : arguments) argument.term = twinOf(argument.term);
    node.arguments_ = arguments.data();
    node.graph_->indexOperands(&node, node.operandCount_);
  }

  /// The nodes must be done, since they hold the uses.
  void redirect(Value& value) {
    value.producer_ = twinOf(value.producer_);
    if (value.stored_ != &ModelStore::kNothingStored) {
      auto* stored = new (store_.arena.allocate<Stored>()) Stored(*value.stored_);
      stored->literal = twinOf(stored->literal);
      value.stored_ = stored;
    }
    // The order of the uses decides the order of some edits, so it stays.
    Use* previous = nullptr;
    for (const Use* use : value.uses()) {
      Use& twin = twinOf(use->user())->use(use->index());
      twin.previous_ = previous;
      (previous ? previous->next_ : value.firstUse_) = &twin;
      previous = &twin;
    }
  }

  const Model& original_;
  std::unique_ptr<Model> clone_;
  ModelStore& store_;
  absl::flat_hash_map<const Graph*, Graph*> graphs_;
};

std::unique_ptr<Model> Model::clone() const { return ModelCloner(*this).run(); }

}  // namespace graphmatch
