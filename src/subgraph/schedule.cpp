#include "subgraph/schedule.h"

#include <algorithm>
#include <queue>

#include "analysis/dependencies.h"
#include "base/status.h"

namespace graphmatch {
namespace {

/// A topological sort of units: a region, or a call that is in none. A unit is numbered by the place of its last call.
class Scheduler {
 public:
  /// `calls` are in the order of their graph, and include all members. Other calls are taken to have run.
  Scheduler(std::vector<Node*> calls, const std::vector<Region*>& regions, const Dependencies& dependencies)
      : dependencies_(dependencies), calls_(std::move(calls)) {
    for (size_t i = 0; i < calls_.size(); ++i) unitOf_[calls_[i]] = i;
    units_.resize(calls_.size());
    for (size_t i = 0; i < calls_.size(); ++i) units_[i].members = {&calls_[i], 1};
    for (const Region* region : regions) {
      const size_t unit = unitOf_.at(region->members.back());
      for (const Node* member : region->members) {
        units_[unitOf_.at(member)].members = {};
        unitOf_.at(member) = unit;
      }
      units_[unit].members = region->members;
    }
    for (size_t unit = 0; unit < units_.size(); ++unit) {
      forEachEdgeInto(unit, [&](const Node* from, const Node*) {
        units_[unitOf_.at(from)].followers.push_back(unit);
        ++units_[unit].waitingFor;
      });
    }
  }

  absl::StatusOr<std::vector<Node*>> run() {
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    for (size_t unit = 0; unit < units_.size(); ++unit) {
      if (units_[unit].waitingFor == 0) ready.push(unit);
    }
    std::vector<Node*> order;
    while (!ready.empty()) {
      const Unit& unit = units_[ready.top()];
      ready.pop();
      order.insert(order.end(), unit.members.begin(), unit.members.end());
      for (const size_t follower : unit.followers) {
        --units_[follower].waitingFor;
        if (units_[follower].waitingFor == 0) ready.push(follower);
      }
    }
    if (order.size() < calls_.size()) return describe(findCycle());
    return order;
  }

 private:
  struct Unit {
    std::span<Node* const> members;
    absl::InlinedVector<size_t, 2> followers;
    size_t waitingFor = 0;
  };

  struct Edge {
    const Node* from;
    const Node* to;
  };

  template <typename Visit>
  void forEachEdgeInto(size_t unit, const Visit& visit) const {
    for (const Node* member : units_[unit].members) {
      dependencies_.forEachBefore(*member, Dependencies::Tie::Sequence, [&](const Node* earlier) {
        const auto found = unitOf_.find(earlier);
        if (found != unitOf_.end() && found->second != unit) visit(earlier, member);
      });
    }
  }

  /// Every unit that still waits does so for another such unit, so a walk backwards must visit one twice.
  std::vector<Edge> findCycle() const {
    const auto waits = [](const Unit& unit) { return unit.waitingFor > 0; };
    auto unit = static_cast<size_t>(std::find_if(units_.begin(), units_.end(), waits) - units_.begin());
    std::vector<Edge> walk;
    absl::flat_hash_map<size_t, ptrdiff_t> stepOf;
    while (!stepOf.contains(unit)) {
      stepOf[unit] = std::ssize(walk);
      Edge& edge = walk.emplace_back();
      forEachEdgeInto(unit, [&](const Node* from, const Node* to) {
        if (waits(units_[unitOf_.at(from)])) edge = {from, to};
      });
      unit = unitOf_.at(edge.from);
    }
    std::vector<Edge> cycle(walk.rbegin(), walk.rend() - stepOf.at(unit));
    const auto leavesRegion = [&](const Edge& edge) { return units_[unitOf_.at(edge.from)].members.size() > 1; };
    std::rotate(cycle.begin(), std::find_if(cycle.begin(), cycle.end(), leavesRegion), cycle.end());
    return cycle;
  }

  static absl::Status describe(const std::vector<Edge>& cycle) {
    constexpr size_t kMostShown = 24;
    std::vector<std::string> path;
    std::string cause;
    const Node* last = nullptr;
    for (const Edge& edge : cycle) {
      if (edge.from != last) path.push_back(quote(edge.from->label()));
      path.push_back(quote(edge.to->label()));
      last = edge.to;
      const auto isRead = [&](const Value* operand) { return operand->producer() == edge.from; };
      if (!cause.empty() || std::any_of(edge.to->operands().begin(), edge.to->operands().end(), isRead)) continue;
      cause = cat(", where a write or another side effect keeps ", quote(edge.from->label()), " before ", path.back());
    }
    if (path.size() > kMostShown) {
      path.erase(path.begin() + kMostShown / 2, path.end() - kMostShown / 2);
      path[kMostShown / 2] = "...";
    }
    return invalid("merging would make a cycle: ", join(path, " -> "), cause);
  }

  const Dependencies& dependencies_;
  std::vector<Node*> calls_;
  std::vector<Unit> units_;
  absl::flat_hash_map<const Node*, size_t> unitOf_;
};

std::vector<Node*> callsFromTo(Node* first, const Node* last) {
  std::vector<Node*> calls;
  for (Node* call = first; call != last->next(); call = call->next()) calls.push_back(call);
  return calls;
}

/// The members, and the calls before the last of them that read what they give, directly or not. They are in order.
std::vector<Node*> membersAndEarlyReaders(const Region& region) {
  std::vector<Node*> calls = region.members;
  NodeSet seen(calls.begin(), calls.end());
  for (size_t i = 0; i < calls.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (const Value* result : calls[i]->results()) {
      for (const Use* use : result->uses()) {
        if (!precedes(use->user(), region.members.back())) continue;
        const bool isNew = seen.insert(use->user()).second;
        if (isNew) calls.push_back(use->user());
      }
    }
  }
  std::ranges::sort(calls, precedes);
  return calls;
}

}  // namespace

absl::StatusOr<std::vector<Node*>> scheduleAsUnits(const Graph& graph, const std::vector<Region*>& regions,
                                                   GraphFacts& facts) {
  const Dependencies dependencies(graph, facts);
  return Scheduler({graph.nodes().begin(), graph.nodes().end()}, regions, dependencies).run();
}

absl::StatusOr<Reordering> planReordering(const std::vector<Region*>& regions, GraphFacts& facts) {
  Node* first = regions[0]->members.front();
  Node* last = first;
  for (const Region* region : regions) {
    first = std::min(first, region->members.front(), precedes);
    last = std::max(last, region->members.back(), precedes);
  }
  const Dependencies dependencies(first->graph(), facts, first, last);

  // A single region gathers at its last member, so only what depends on it has to make way.
  const bool readersSuffice = regions.size() == 1 && !dependencies.hasHiddenTies();
  std::vector<Node*> calls = readersSuffice ? membersAndEarlyReaders(*regions[0]) : callsFromTo(first, last);
  GM_ASSIGN_OR_RETURN(std::vector<Node*> order, Scheduler(std::move(calls), regions, dependencies).run());
  return Reordering{std::move(order), last->next()};
}

void reorder(Graph& graph, const Reordering& reordering) {
  Node* next = reordering.position;
  for (auto call = reordering.calls.rbegin(); call != reordering.calls.rend(); ++call) {
    if ((*call)->next() != next) graph.move(*call, next);
    next = *call;
  }
}

}  // namespace graphmatch
