#include <algorithm>

#include "base/status.h"
#include "base/string_map.h"
#include "ir/names.h"
#include "subgraph/border.h"
#include "subgraph/module_calls.h"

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

/// An exporter keeps one of several equal constants, in the module that used it first.
bool isSharedConstant(const Node& node, const Scope* module, ModuleFilter& filter) {
  if (node.results().size() != 1 || !node.result()->constant()) return false;
  return std::any_of(node.result()->uses().begin(), node.result()->uses().end(),
                     [&](const Use* use) { return filter.outermost(use->user()->origin().scope) != module; });
}

/// The members that `graph` has of each module that `filter` accepts.
std::vector<Region> modulesIn(const Graph& graph, ModuleFilter& filter) {
  std::vector<Region> modules;
  absl::flat_hash_map<const Scope*, size_t> indices;
  for (Node* node : graph.nodes()) {
    const Scope* module = filter.outermost(node->origin().scope);
    if (!module || isSharedConstant(*node, module, filter)) continue;
    const auto [entry, isNew] = indices.emplace(module, modules.size());
    if (isNew) modules.emplace_back();
    modules[entry->second].members.push_back(node);
  }
  return modules;
}

bool liesWithinAny(const Graph& graph, const NodeSet& nodes) {
  for (const Node* owner = graph.owner(); owner; owner = owner->graph().owner()) {
    if (nodes.contains(owner)) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<std::vector<Region>> findModuleRegions(const Model& model, std::string_view pathOrClass) {
  ModuleFilter filter(pathOrClass);
  std::vector<Region> calls;
  NodeSet taken;
  for (const Graph* graph : model.graphs(false)) {
    if (liesWithinAny(*graph, taken)) continue;
    std::vector<Region> modules = modulesIn(*graph, filter);
    for (const Region& module : modules) taken.insert(module.members.begin(), module.members.end());
    absorbBookkeeping(modules);
    splitIntoCalls(modules, calls);
  }
  if (calls.empty()) return filter.explainAbsence();
  for (Region& call : calls) completeBorder(call);
  return calls;
}

}  // namespace graphmatch
