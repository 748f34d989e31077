#include "graphmatch/ir/model.h"

#include <algorithm>
#include <iterator>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "ir/model_store.h"

namespace graphmatch {
namespace {

UniqueNames namesIn(const std::vector<Graph*>& graphs) {
  UniqueNames names;
  for (const Graph* graph : graphs) {
    for (const Value* input : graph->inputs()) {
      names.reserve(input->name());
      names.reserve(input->stored().key);
    }
    for (const Node* node : graph->nodes()) {
      names.reserve(node->name());
      for (const Value* result : node->results()) names.reserve(result->name());
    }
  }
  return names;
}

}  // namespace

Model::Model(Graph* main) : store_(std::make_unique<ModelStore>()), main_(main) {}

Model::Model(std::unique_ptr<ModelStore> store) : store_(std::move(store)) {}

Model::Model() : Model(std::make_unique<ModelStore>()) { main_ = &createGraph(""); }

Model::~Model() = default;

Graph& Model::createGraph(std::string_view name, std::string_view source) {
  return *store_->graphs.emplace_back(new Graph(*this, intern(name), source));
}

/// In the order of `graphsWithin`. Graphs are far fewer than nodes, so it finds the owners without a walk over those.
std::vector<Graph*> Model::graphs(bool withBodies) const {
  absl::flat_hash_map<const Graph*, std::vector<const Node*>> ownersIn;
  for (const std::unique_ptr<Graph>& graph : store_->graphs) {
    const Node* owner = graph->owner();
    if (!owner || !owner->isCall() || !owner->attached()) continue;
    if (withBodies || !owner->body()) ownersIn[&owner->graph()].push_back(owner);
  }
  std::vector<Graph*> all;
  const auto addTree = [&](Graph* root) {
    all.push_back(root);
    for (size_t i = all.size() - 1; i < all.size(); ++i) {
      std::vector<const Node*>& owners = ownersIn[all[i]];
      std::ranges::sort(owners, {}, &Node::order);
      owners.erase(std::unique(owners.begin(), owners.end()), owners.end());
      for (const Node* owner : owners) std::ranges::copy(owner->subgraphs(), std::back_inserter(all));
    }
  };
  addTree(main_);
  std::ranges::for_each(functions_, addTree);
  return all;
}

void Model::eraseFunction(const Graph& function) {
  if (std::erase(functions_, &function) > 0) main_->touch(nullptr);
}

size_t Model::nodeCount() const {
  size_t count = 0;
  for (const Graph* graph : graphs(false)) count += graph->size();
  return count;
}

size_t Model::nodeIdLimit() const { return store_->nodes.size(); }
size_t Model::valueIdLimit() const { return store_->values.size(); }
size_t Model::opIdLimit() const { return store_->ops.size(); }
Node* Model::nodeWithId(size_t id) const { return id < nodeIdLimit() ? store_->nodes[id] : nullptr; }
Value* Model::valueWithId(size_t id) const { return id < valueIdLimit() ? store_->values[id] : nullptr; }
std::string_view Model::opName(uint32_t opId) const { return *store_->ops[opId]; }
bool Model::mayHaveOp(uint32_t opId) const { return store_->callCounts[opId] > 0; }

std::string_view Model::intern(std::string_view text) { return *store_->intern(text); }
const Type* Model::intern(const Type& type) { return store_->intern(type); }
const Scope* Model::intern(const Scope& scope) { return store_->intern(scope); }
const Origin* Model::intern(const Origin& origin) { return store_->copy(origin); }

std::string_view Model::keep(Bytes bytes) { return store_->keep(std::move(bytes)); }

std::string_view Model::freshName(std::string_view hint) {
  if (!store_->usedNames) store_->usedNames = namesIn(graphs());
  return store_->copyText(store_->usedNames->claim(hint.empty() ? "v" : hint));
}

void Model::markUnedited() {
  for (Graph* graph : graphs()) graph->markUnedited();
}

bool Model::edited() const {
  return main_->edited() || std::any_of(functions_.begin(), functions_.end(), std::mem_fn(&Graph::edited));
}

absl::Status Model::verify() const {
  for (const Graph* function : functions_) GM_RETURN_IF_ERROR(function->verify());
  return main_->verify();
}

}  // namespace graphmatch
