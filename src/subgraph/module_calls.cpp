// Whether data returns to a module is a question of reachability. A plain search for each module would walk through all
// the others where they interleave, so two tables that are made once cut it short. One tells which calls cannot lead
// back to the module, and the other knows of many that certainly lead to a given member.
#include "subgraph/module_calls.h"

#include <cstdint>
#include <functional>
#include <numeric>
#include <queue>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analysis/cycles.h"

namespace graphmatch {
namespace {

/// The calls of one graph by their positions, with an edge from each to the calls that read it.
class Dataflow {
 public:
  explicit Dataflow(const Graph& graph) : readers_(graph.size()) {
    for (const Node* call : graph.nodes()) {
      const size_t position = positions_.size();
      positions_[call] = position;
      for (const Value* operand : call->operands()) {
        if (operand->producer()->isCall()) readers_[positionOf(operand->producer())].push_back(position);
      }
    }
  }

  size_t size() const { return readers_.size(); }
  size_t positionOf(const Node* call) const { return positions_.at(call); }
  const std::vector<size_t>& readersOf(size_t position) const { return readers_[position]; }

 private:
  absl::flat_hash_map<const Node*, size_t> positions_;
  Successors readers_;
};

/// A forest in which the parent of each call is the call before it on the longest path that leads to it.
class LongestPaths {
 public:
  explicit LongestPaths(const Dataflow& flow) : subtreeSizes_(flow.size(), 1), preorder_(flow.size()) {
    const std::vector<size_t> parents = parentsIn(flow);
    for (size_t call = flow.size(); call-- > 0;) {
      if (parents[call] != kNoParent) subtreeSizes_[parents[call]] += subtreeSizes_[call];
    }
    size_t nextForRoot = 0;
    std::vector<size_t> nextForChild(flow.size());
    for (size_t call = 0; call < flow.size(); ++call) {
      size_t& next = parents[call] == kNoParent ? nextForRoot : nextForChild[parents[call]];
      preorder_[call] = next;
      next += subtreeSizes_[call];
      nextForChild[call] = preorder_[call] + 1;
    }
  }

  /// Whether `from` lies on the longest path to `to`. If not, it may still lie on another.
  bool leads(size_t from, size_t to) const {
    return preorder_[from] < preorder_[to] && preorder_[to] < preorder_[from] + subtreeSizes_[from];
  }

 private:
  static constexpr size_t kNoParent = SIZE_MAX;

  static std::vector<size_t> parentsIn(const Dataflow& flow) {
    std::vector<size_t> parents(flow.size(), kNoParent);
    std::vector<size_t> depths(flow.size());
    for (size_t call = 0; call < flow.size(); ++call) {
      for (const size_t reader : flow.readersOf(call)) {
        if (depths[call] < depths[reader]) continue;
        depths[reader] = depths[call] + 1;
        parents[reader] = call;
      }
    }
    return parents;
  }

  std::vector<size_t> subtreeSizes_;
  std::vector<size_t> preorder_;  // The numbers of a subtree follow that of its root without a gap.
};

class CallSplitter {
 public:
  explicit CallSplitter(std::span<const Region> modules)
      : flow_(modules[0].members[0]->graph()), longestPaths_(flow_), units_(flow_.size()) {
    std::iota(units_.begin(), units_.end(), 0);
    for (const Region& module : modules) {
      for (const Node* member : module.members) units_[flow_.positionOf(member)] = flow_.positionOf(module.members[0]);
    }
    Successors successors(flow_.size());
    for (size_t call = 0; call < flow_.size(); ++call) {
      for (const size_t reader : flow_.readersOf(call)) successors[units_[call]].push_back(units_[reader]);
    }
    components_ = componentsOf(successors);
  }

  void split(const Region& module, std::vector<Region>& calls) const {
    Search search;
    calls.emplace_back();
    for (Node* member : module.members) {
      const size_t position = flow_.positionOf(member);
      if (returnsAt(position, search)) {
        calls.emplace_back();
        search = Search();
      }
      calls.back().members.push_back(member);
      reachReadersOf(position, units_[position], search);
    }
  }

 private:
  /// What is found so far of all that depends on data which has left one call of a module.
  struct Search {
    absl::flat_hash_set<size_t> reached;
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> pending;  // Those that are outside the module.
  };

  /// Carries `search` on as far as `member`, and tells whether it arrives there.
  bool returnsAt(size_t member, Search& search) const {
    while (!search.pending.empty() && search.pending.top() < member) {
      const size_t outside = search.pending.top();
      search.pending.pop();
      if (longestPaths_.leads(outside, member)) return true;
      reachReadersOf(outside, units_[member], search);
    }
    return search.reached.contains(member);
  }

  void reachReadersOf(size_t call, size_t module, Search& search) const {
    for (const size_t reader : flow_.readersOf(call)) {
      const bool isMember = units_[reader] == module;
      const bool staysInside = isMember && units_[call] == module;
      const bool mayReturn = components_[units_[reader]] == components_[module];
      if (staysInside || !mayReturn) continue;
      const bool isNew = search.reached.insert(reader).second;
      if (isNew && !isMember) search.pending.push(reader);
    }
  }

  Dataflow flow_;
  LongestPaths longestPaths_;
  std::vector<size_t> units_;       // For each call, the first member of its module; or itself, if it is in none.
  std::vector<size_t> components_;  // By unit, in the graph where each module is one vertex.
};

}  // namespace

void splitIntoCalls(std::span<const Region> modules, std::vector<Region>& calls) {
  if (modules.empty()) return;
  const CallSplitter splitter(modules);
  for (const Region& module : modules) splitter.split(module, calls);
}

}  // namespace graphmatch
