#include <algorithm>

#include "base/status.h"
#include "base/string_map.h"
#include "ir/names.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

/// Finds the outermost of a node's scopes that has the wanted path or class.
class ModuleFilter {
 public:
  explicit ModuleFilter(std::string_view wanted) : wanted_(wanted) {}

  const Scope* outermost(const Scope* scope) {
    if (!scope) return nullptr;
    if (const auto known = outermost_.find(scope); known != outermost_.end()) return known->second;
    const Scope* found = outermost(scope->parent);
    for (const std::string_view name : {scope->path, plainClassOf(*scope), scope->className}) {
      if (name.empty()) continue;
      if (seen_.insert(name).second) names_.push_back(name);
      // Every glob for classes would fit the whole model, whose path is empty.
      const bool mayGlob = !scope->path.empty();
      if (!found && (name == wanted_ || (mayGlob && globMatches(wanted_, name)))) found = scope;
    }
    outermost_[scope] = found;
    return found;
  }

  absl::Status explainAbsence() const {
    if (names_.empty()) return invalid("the model records no modules; name the region's starts and ends instead");
    return invalid("no module has the path or class ", quote(wanted_), didYouMean(wanted_, names_));
  }

 private:
  std::string_view wanted_;
  absl::flat_hash_map<const Scope*, const Scope*> outermost_;
  ViewSet seen_;
  std::vector<std::string_view> names_;
};

/// Adds to `reached` the nodes outside `members`, and before `end`, that depend on `node`.
void spreadOutside(const Node* node, const NodeSet& members, uint64_t end, NodeSet& reached) {
  for (std::vector<const Node*> pending = {node}; !pending.empty();) {
    const Node* next = pending.back();
    pending.pop_back();
    for (const Value* result : next->results()) {
      for (const Use* use : result->uses()) {
        const Node* user = use->user();
        if (user->order() >= end || members.contains(user) || reached.contains(user)) continue;
        reached.insert(user);
        pending.push_back(user);
      }
    }
  }
}

/// Some files do not tell the calls of one module apart. Where data leaves the module and returns, another call begins.
void splitIntoCalls(const Region& module, std::vector<Region>& calls) {
  const NodeSet members(module.members.begin(), module.members.end());
  NodeSet downstream;
  calls.emplace_back();
  for (Node* node : module.members) {
    const auto returns = [&](const Value* operand) { return downstream.contains(operand->producer()); };
    if (std::any_of(node->operands().begin(), node->operands().end(), returns)) {
      calls.emplace_back();
      downstream.clear();
    }
    calls.back().members.push_back(node);
    spreadOutside(node, members, module.members.back()->order(), downstream);
  }
}

/// An exporter keeps one of several equal constants, in the module that used it first.
bool isSharedConstant(const Node& node, const Scope* module, ModuleFilter& filter) {
  if (node.results().size() != 1 || !node.result()->constant()) return false;
  return std::any_of(node.result()->uses().begin(), node.result()->uses().end(),
                     [&](const Use* use) { return filter.outermost(use->user()->origin().scope) != module; });
}

}  // namespace

absl::StatusOr<std::vector<Region>> findModuleRegions(const Model& model, std::string_view pathOrClass) {
  ModuleFilter filter(pathOrClass);
  std::vector<Region> modules;
  NodeSet taken;
  for (const Graph* graph : model.graphs(false)) {
    const Node* owner = graph->owner();
    while (owner && !taken.contains(owner)) owner = owner->graph().owner();
    if (owner) continue;
    absl::flat_hash_map<const Scope*, size_t> indices;
    for (Node* node : graph->nodes()) {
      const Scope* module = filter.outermost(node->origin().scope);
      if (!module || isSharedConstant(*node, module, filter)) continue;
      const auto [entry, isNew] = indices.emplace(module, modules.size());
      if (isNew) modules.emplace_back();
      modules[entry->second].members.push_back(node);
      taken.insert(node);
    }
  }
  if (modules.empty()) return filter.explainAbsence();
  absorbBookkeeping(modules);
  std::vector<Region> calls;
  for (const Region& module : modules) splitIntoCalls(module, calls);
  for (Region& call : calls) completeBorder(call);
  return calls;
}

}  // namespace graphmatch
